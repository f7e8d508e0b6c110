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
  if (options.pattern && options.soup_density) {
    fail("give either a pattern file or --soup DENSITY, got both");
  }
  if (options.pattern && (options.soup_size || options.symmetry)) {
    fail("{} needs --soup", options.soup_size ? "--soup-size" : "--symmetry");
  }
  if (!options.pattern && options.frame) {
    fail("--frame needs a recording");
  }
  options.pattern ? read_file(*options.pattern) : choose_soup();
}

void LifeStart::read_file(const std::string& path) {
  const std::optional<Sides>& sides = options_.size;
  const life::LoadOptions given{.size = sides ? std::optional(sides->size) : std::nullopt,
                                .boundary = options_.boundary,
                                .generation = options_.frame};
  // The root alone has the cells.
  const io::PatternFile file = team().is_root()
                                   ? io::read_pattern_file(path, given, {options_.rule, sides && sides->is_one_side})
                                   : io::PatternFile{};
  world_.pattern = file.world.pattern;
  world_.rule = team().of_root(file.world.rule);
  world_.space = team().of_root(file.world.space);
  world_.generation = team().of_root(file.world.generation);
  missing_ = team().of_root(file.missing);
  own_format_ = file.writer;
}

void LifeStart::choose_soup() {
  const life::Rule& rule = world_.rule = options_.rule ? life::Rule::parse(*options_.rule) : world_.rule;
  life::Space& space = world_.space;
  life::Soup soup{.density = options_.soup_density.value_or(0)};
  space.size = Sides{space.size, true}.under(rule);
  if (!options_.soup_density) {
    example_ = options_.rule ? life::example_of(rule) : std::nullopt;
    if (!example_) {
      fail("give either a pattern file or --soup DENSITY, got neither; only the rules of --rules have their own start");
    }
    space = example_->space;
    soup = example_->soup;
  }
  const bool fills_space = soup.size == space.size;
  space = {options_.size ? options_.size->under(rule) : space.size, options_.boundary.value_or(space.boundary)};
  life::check_space(rule, space);
  if (options_.soup_size) {
    soup.size = options_.soup_size->under(rule);
  } else if (soup.size) {
    soup.size = fills_space ? space.size : each_axis(*soup.size, space.size, std::ranges::min);
  }
  soup.seed = options_.run.seed ? Seed{*options_.run.seed} : example_ ? soup.seed : draw_seed();
  soup.stream = {options_.run.stream.value_or(soup.stream.value)};
  soup.symmetry = options_.symmetry.value_or(soup.symmetry);
  soup_ = soup;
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
  constexpr double kStepsWorthAGpu = 5e10;
  constexpr double kFillsAGpu = 4e6;
  const double cells = busy_cells();
  return options_.stepping.algorithm != life::Algorithm::reference && cells >= kFillsAGpu &&
         cells * (static_cast<double>(generations) + (soup_ ? 30 : 0)) >= kStepsWorthAGpu;
}

Device LifeStart::device_for(std::uint64_t generations) const {
  return device_of(options_.run, {.repays_gpu = repays_gpu(generations), .runs_on_opencl = false});
}

void LifeStart::say_seed() const {
  if (soup_ && !example_ && !options_.run.seed) {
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
