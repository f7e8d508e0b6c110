#include "engines/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "runtime/fail.hpp"
#include "warpdice/kernel/philox.hpp"

namespace warpdice::engines {
namespace {

constexpr std::array<EngineInfo, 10> kEngines{{
    {"philox", Family::philox, nullptr, 6, 32, "2^130", "medium", Quality::good,
     "the default: any word is reached at once, with no state in memory"},
    {"mwc", Family::mwc, nullptr, 4, 32, "about 2^127", "fastest", Quality::good, "recommended inside kernels"},
    {"warp", Family::warp, &kWarp, 32, 32, "2^1024 - 1", "fast", Quality::good,
     "all 32 threads of a warp must call it together"},
    {"warp-standard", Family::warp, &kWarpStandard, 32, 32, "2^1024 - 1", "fast", Quality::flawed,
     "one lane of each step is a function of the others, and bit 0 is linear"},
    {"warp-buffered", Family::warp, &kWarpBuffered, 64, 32, "2^2048 - 1", "fast", Quality::flawed,
     "one lane of each step is a function of the others, and bit 0 is linear"},
    {"warp-correlated", Family::warp, &kWarpCorrelated, 32, 32, "2^1024 - 1", "fast", Quality::weak,
     "each word is the xor of two shifted words of the step before"},
    {"mwc64x", Family::mwc64x, nullptr, 2, 32, "about 2^63", "fastest", Quality::fair,
     "the period is short for a large GPU"},
    {"kiss99", Family::kiss99, nullptr, 4, 32, "under 2^123", "medium", Quality::fair,
     "the period depends on the state, and there is no skip-ahead"},
    {"mt19937", Family::mt19937, nullptr, 624, 32, "2^19937 - 1", "slow", Quality::flawed,
     "every bit is linear, and there is no skip-ahead"},
    {"park-miller", Family::park_miller, nullptr, 1, 31, "2^31 - 2", "fast", Quality::weak,
     "it repeats within seconds, and its words have 31 bits"},
}};

}  // namespace

std::span<const EngineInfo> catalogue() { return kEngines; }

const EngineInfo& engine_named(std::string_view name) {
  const auto plain = [](unsigned char letter) { return letter == '_' ? '-' : std::tolower(letter); };
  std::string names;
  for (const EngineInfo& engine : kEngines) {
    if (std::ranges::equal(engine.name, name, {}, {}, plain)) {
      return engine;
    }
    names += fmt::format("{}{}", names.empty() ? "" : ", ", engine.name);
  }
  fail("the engine must be one of {}, got '{}'", names, name.substr(0, 60));
}

std::string_view to_string(Quality quality) {
  constexpr std::array<std::string_view, 4> kNames{"good", "fair", "flawed", "weak"};
  return kNames.at(static_cast<std::size_t>(quality));
}

std::string name_of(const WarpParameters& engine) {
  for (const EngineInfo& known : kEngines) {
    if (known.warp != nullptr && *known.warp == engine) {
      return std::string(known.name);
    }
  }
  detail::PhiloxBlock hash{engine.lanes, engine.left, engine.buffered ? 1U : 0U, static_cast<unsigned>(engine.output)};
  for (unsigned lane = 0; lane < engine.lanes; ++lane) {
    hash = detail::philox(hash, {engine.a[lane] * 256U + engine.b[lane], engine.c[lane] * 256U + engine.right[lane]});
  }
  return fmt::format("custom-{:08x}{:08x}", hash.c0, hash.c1);
}

}  // namespace warpdice::engines
