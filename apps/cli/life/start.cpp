#include "cli/life/start.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/common/device_choice.hpp"
#include "cli/common/ranks.hpp"
#include "cli/common/report.hpp"
#include "io/numbers.hpp"
#include "life/bricks.hpp"
#include "life/builder.hpp"
#include "life/geometry.hpp"
#include "life/names.hpp"
#include "life/slabs.hpp"
#include "runtime/fail.hpp"
#include "warpdice/life/files.hpp"

namespace warpdice::cli {
namespace {

/// From N or XxYxZ.
std::optional<life::Point> size_of(const std::optional<std::string>& typed, std::string_view option) {
  if (!typed) {
    return std::nullopt;
  }
  std::string list = *typed;
  std::ranges::replace_if(list, [](char letter) { return letter == 'x' || letter == 'X'; }, ',');
  const std::vector<std::string_view> sides = io::split_list(list);
  // With commas, 1,000,000 would pass for three sides.
  if ((sides.size() != 1 && sides.size() != 3) || typed->find(',') != std::string::npos) {
    fail("{} must be like 64 or 64x32x16, got '{}'", option, *typed);
  }
  const auto side = [&](std::size_t axis) {
    const std::uint64_t cells = io::parse_unsigned(sides[axis % sides.size()], option);
    if (cells == 0 || cells > life::kReach) {
      fail("each side of {} must be from 1 to 2^24, got {}", option, cells);
    }
    return static_cast<std::int64_t>(cells);
  };
  return life::Point{side(0), side(1), side(2)};
}

life::LoadOptions overrides_of(const LifeOptions& options) {
  return {.rule = options.rule ? std::optional(life::Rule::parse(*options.rule)) : std::nullopt,
          .size = size_of(options.size, "--size"),
          .boundary = options.boundary ? std::optional(life::boundary_named(*options.boundary)) : std::nullopt,
          .generation = options.frame ? std::optional(io::parse_unsigned(*options.frame, "--frame")) : std::nullopt};
}

}  // namespace

LifeStart::LifeStart(const LifeOptions& options)
    : options_(options),
      engine_{life::engine_named(options.engine, "--engine"), life::compile_named(options.compile, "--compile")} {
  if (options.pattern.has_value() == options.soup.has_value()) {
    fail("give either a pattern file or --soup DENSITY, got {}", options.soup ? "both" : "neither");
  }
  if (options.pattern ? options.soup_size.has_value() : options.frame.has_value()) {
    fail("{}", options.pattern ? "--soup-size needs --soup" : "--frame needs a recording");
  }
  const life::LoadOptions overrides = overrides_of(options);
  if (options.pattern) {
    // The root alone has the cells.
    world_ = team().is_root() ? life::load(*options.pattern, overrides) : world_;
    world_.rule = team().of_root(world_.rule);
    world_.space = team().of_root(world_.space);
    world_.generation = team().of_root(world_.generation);
    return;
  }
  world_.rule = overrides.rule.value_or(world_.rule);
  world_.space = {overrides.size.value_or(world_.space.size), overrides.boundary.value_or(world_.space.boundary)};
  life::check_space(world_.rule, world_.space);
  soup_ = {.density = io::parse_real(options.soup.value_or(""), "--soup"),
           .seed = options.run.seed ? Seed{io::parse_unsigned(*options.run.seed, "--seed")} : draw_seed(),
           .stream = {io::parse_unsigned(options.run.stream.value_or("0"), "--stream")},
           .size = size_of(options.soup_size, "--soup-size")};
}

double LifeStart::busy_cells() const {
  const bool steps_all = engine_.engine == life::Engine::dense && world_.space.boundary != life::Boundary::unbounded;
  return team().of_root(steps_all ? life::volume_of(world_.space.size)
                        : soup_   ? life::volume_of(soup_->size.value_or(world_.space.size))
                                  : 32.0 * static_cast<double>(bricks_of(world_.pattern).words.size()));
}

unsigned LifeStart::most_ranks() const {
  // With less, the sparse engine on one rank has the better chance.
  constexpr double kBusyShare = 1.0 / 16;
  const bool is_busy = busy_cells() >= kBusyShare * life::volume_of(world_.space.size) || world_.rule.birth() % 2 == 1;
  const bool may_be_dense = engine_.engine == life::Engine::dense || engine_.engine == life::Engine::automatic;
  return may_be_dense && is_busy && world_.space.boundary != life::Boundary::unbounded ? life::most_slabs(world_.space)
                                                                                       : 1;
}

bool LifeStart::repays_gpu(std::uint64_t generations) const {
  // In the half second that a GPU takes to start, a few cores step so many cells. Drawing one costs thirty steps.
  constexpr double kWorthAGpu = 5e10;
  constexpr double kFillsAGpu = 4e6;
  const double cells = busy_cells();
  return engine_.engine != life::Engine::reference && cells >= kFillsAGpu &&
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
  keep_ranks(most_ranks());
  const Device device = device_for(generations);
  life::Life run = team().size() > 1 ? life::share_life(team(), device, world_, soup_, engine_.compile)
                   : soup_           ? life::Life(device, world_.rule, world_.space, *soup_, engine_)
                                     : life::Life(device, world_, engine_);
  say_seed();
  return run;
}

}  // namespace warpdice::cli
