// The plain reference for warp generators: one step after another on the host.
#pragma once

#include <cstdint>
#include <vector>

#include "tests/engines/found_engines.hpp"
#include "warpdice/kernel/detail/warp_step.hpp"
#include "warpdice/warp_generators.hpp"

namespace warpdice::testing {

using WordList = std::vector<std::uint32_t>;

inline const std::vector<WarpParameters> kAllWarpEngines{kWarp,  kWarpStandard, kWarpBuffered, kWarpCorrelated,
                                                         kWarp8, kWarp16,       kWarp64};

inline WordList states_of(const WarpGenerators& generators) {
  return Buffer<std::uint32_t>(Device::cpu(), generators.states()).to_vector();
}

/// Steps every state, and returns each generator's words after those of the one before.
inline WordList stepped(const WarpParameters& engine, WordList& states, std::size_t steps) {
  WordList words(states.size() / engine.state_words() * steps * engine.lanes);
  for (std::size_t step = 0; step * engine.lanes < words.size(); ++step) {
    detail::warp_step(engine, &states[step / steps * engine.state_words()], &words[step * engine.lanes]);
  }
  return words;
}

}  // namespace warpdice::testing
