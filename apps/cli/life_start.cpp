#include "life_start.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "device_choice.hpp"
#include "io/life/formats.hpp"
#include "io/numbers.hpp"
#include "life/bricks.hpp"
#include "life/builder.hpp"
#include "life/geometry.hpp"
#include "report.hpp"
#include "runtime/fail.hpp"
#include "warpdice/random.hpp"

namespace warpdice::cli {
namespace {

constexpr std::string_view kEngines[] = {"auto", "reference", "dense", "sparse"};
constexpr std::string_view kCompiles[] = {"auto", "always", "never"};

template <class Enum, std::size_t Count>
Enum choice_of(std::string_view option, const std::string_view (&names)[Count], std::string_view typed) {
  const auto* const found = std::ranges::find(names, typed);
  if (found == std::end(names)) {
    fail("{} must be one of {}, got '{}'", option, fmt::join(names, ", "), typed);
  }
  return static_cast<Enum>(found - std::begin(names));
}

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
          .boundary = options.boundary ? std::optional(io::boundary_named(*options.boundary)) : std::nullopt,
          .generation = options.frame ? std::optional(io::parse_unsigned(*options.frame, "--frame")) : std::nullopt};
}

}  // namespace

std::string_view name_of(life::Engine engine) { return kEngines[static_cast<unsigned>(engine)]; }

LifeStart::LifeStart(const LifeOptions& options)
    : options_(options),
      engine_{choice_of<life::Engine>("--engine", kEngines, options.engine),
              choice_of<life::Compile>("--compile", kCompiles, options.compile)} {
  if (options.pattern.has_value() == options.soup.has_value()) {
    fail("give either a pattern file or --soup DENSITY, got {}", options.soup ? "both" : "neither");
  }
  if (options.pattern ? options.soup_size.has_value() : options.frame.has_value()) {
    fail("{}", options.pattern ? "--soup-size needs --soup" : "--frame needs a recording");
  }
  const life::LoadOptions overrides = overrides_of(options);
  if (options.pattern) {
    world_ = life::load(*options.pattern, overrides);
    return;
  }
  world_.rule = overrides.rule.value_or(world_.rule);
  world_.space = {overrides.size.value_or(world_.space.size), overrides.boundary.value_or(world_.space.boundary)};
  life::check_space(world_.rule, world_.space);
  soup_ = {.density = io::parse_real(options.soup.value_or(""), "--soup"),
           .seed = options.run.seed ? Seed{io::parse_unsigned(*options.run.seed, "--seed")} : random_seed(),
           .stream = {io::parse_unsigned(options.run.stream.value_or("0"), "--stream")},
           .size = size_of(options.soup_size, "--soup-size")};
}

bool LifeStart::repays_gpu(std::uint64_t generations) const {
  // In the half second that a GPU takes to start, a few cores step so many cells. Drawing one costs thirty steps.
  constexpr double kWorthAGpu = 5e10;
  constexpr double kFillsAGpu = 4e6;
  const bool steps_all = engine_.engine == life::Engine::dense && world_.space.boundary != life::Boundary::unbounded;
  const double cells = steps_all ? life::volume_of(world_.space.size)
                       : soup_   ? life::volume_of(soup_->size.value_or(world_.space.size))
                                 : 32.0 * static_cast<double>(bricks_of(world_.pattern).words.size());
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
  const Device device = device_for(generations);
  life::Life run =
      soup_ ? life::Life(device, world_.rule, world_.space, *soup_, engine_) : life::Life(device, world_, engine_);
  say_seed();
  return run;
}

}  // namespace warpdice::cli
