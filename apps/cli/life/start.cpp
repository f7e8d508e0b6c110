#include "cli/life/start.hpp"

#include <fmt/format.h>

#include "cli/common/device_choice.hpp"
#include "cli/common/ranks/ranks.hpp"
#include "cli/common/report.hpp"
#include "io/paths.hpp"
#include "life/builder.hpp"
#include "life/geometry.hpp"
#include "life/steppers/bricks.hpp"
#include "life/steppers/slabs.hpp"
#include "runtime/fail.hpp"
#include "warpdice/life/files.hpp"

namespace warpdice::cli {

LifeStart::LifeStart(const LifeOptions& options) : options_(options) {
  if (options.pattern.has_value() == options.soup_density.has_value()) {
    fail("give either a pattern file or --soup DENSITY, got {}", options.soup_density ? "both" : "neither");
  }
  const life::LoadOptions& given = options.world;
  if (options.pattern ? options.soup_size.has_value() : given.generation.has_value()) {
    fail("{}", options.pattern ? "--soup-size needs --soup" : "--frame needs a recording");
  }
  if (options.pattern) {
    // The root alone has the cells.
    const io::PatternFile file = team().is_root() ? io::read_pattern_file(*options.pattern, given) : io::PatternFile{};
    world_.pattern = file.world.pattern;
    world_.rule = team().of_root(file.world.rule);
    world_.space = team().of_root(file.world.space);
    world_.generation = team().of_root(file.world.generation);
    missing_ = team().of_root(file.missing);
    own_format_ = file.writer;
    return;
  }
  world_.rule = given.rule.value_or(world_.rule);
  world_.space = {given.size.value_or(world_.space.size), given.boundary.value_or(world_.space.boundary)};
  life::check_space(world_.rule, world_.space);
  soup_ = {.density = options.soup_density.value_or(0),
           .seed = options.run.seed ? Seed{*options.run.seed} : draw_seed(),
           .stream = {options.run.stream.value_or(0)},
           .size = options.soup_size};
}

void LifeStart::require(io::MissingParts parts) const {
  io::require_parts(options_.pattern.value_or(""),
                    {parts.rule && missing_.rule, parts.size && missing_.size, parts.boundary && missing_.boundary},
                    {"--rule", "--size", "--boundary"});
}

void LifeStart::check_update(const std::optional<std::string>& output, std::string_view option,
                             io::PatternWriter writer) const {
  if (team().is_root() && output && options_.pattern && writer != own_format_ &&
      io::overwrites(*output, *options_.pattern)) {
    fail("{} '{}' would replace the input with another format; write to another file", option, *output);
  }
}

double LifeStart::busy_cells() const {
  const bool steps_all =
      options_.stepping.algorithm == life::Algorithm::dense && world_.space.boundary != life::Boundary::unbounded;
  return team().of_root(steps_all ? life::volume_of(world_.space.size)
                        : soup_   ? life::volume_of(soup_->size.value_or(world_.space.size))
                                  : 32.0 * static_cast<double>(bricks_of(world_.pattern).words.size()));
}

unsigned LifeStart::max_ranks() const {
  // Below this share of busy cells, the sparse algorithm on one rank is likely to be faster.
  constexpr double kBusyShare = 1.0 / 16;
  const bool is_busy = busy_cells() >= kBusyShare * life::volume_of(world_.space.size) || world_.rule.birth() % 2 == 1;
  const bool may_be_dense = options_.stepping.algorithm == life::Algorithm::dense ||
                            options_.stepping.algorithm == life::Algorithm::automatic;
  return may_be_dense && is_busy && world_.space.boundary != life::Boundary::unbounded ? life::max_slabs(world_.space)
                                                                                       : 1;
}

bool LifeStart::repays_gpu(std::uint64_t generations) const {
  // In the half second that a GPU takes to start, a few cores step so many cells. Drawing one costs thirty steps.
  constexpr double kWorthAGpu = 5e10;
  constexpr double kFillsAGpu = 4e6;
  const double cells = busy_cells();
  return options_.stepping.algorithm != life::Algorithm::reference && cells >= kFillsAGpu &&
         cells * (static_cast<double>(generations) + (soup_ ? 30 : 0)) >= kWorthAGpu;
}

Device LifeStart::device_for(std::uint64_t generations) const {
  return device_of(options_.run, {.repays_gpu = repays_gpu(generations), .runs_on_opencl = false});
}

void LifeStart::say_seed() const {
  if (soup_ && !options_.run.seed) {
    say(fmt::format("seed {} (give it as --seed to get this soup again)", soup_->seed.value));
  }
}

life::Life LifeStart::begin(std::uint64_t generations) const {
  keep_ranks(max_ranks());
  const Device device = device_for(generations);
  life::Life run = team().size() > 1 ? life::share_life(team(), device, world_, soup_, options_.stepping.compile)
                   : soup_           ? life::Life(device, world_.rule, world_.space, *soup_, options_.stepping)
                                     : life::Life(device, world_, options_.stepping);
  say_seed();
  return run;
}

}  // namespace warpdice::cli
