// Finding new warp engines.
#pragma once

#include <cstdint>

#include "warpdice/kernel/philox.hpp"
#include "warpdice/kernel/warp_parameters.hpp"

namespace warpdice::engines {

struct Finding {
  WarpParameters engine;
  /// How many sets were tried, with this one.
  std::uint64_t candidates;
  /// Of the characteristic polynomial. About half its degree is good.
  unsigned terms;
  /// The most steps that a state with one bit set in a word's middle or at its ends takes to reach 45% ones.
  unsigned steps_to_mix;
};

/// The first random set of 8, 16, 32 or 64 lanes with a proved full period, a dense polynomial and quick mixing.
/// A seed always gives the same one.
Finding search(std::uint64_t lanes, Seed seed);

}  // namespace warpdice::engines
