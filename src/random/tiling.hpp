// How the GPU drivers cut a fill into tiles. Measured on an H100.
#pragma once

#include <cstdint>

#include "warpdice/kernel/detail/sampler.hpp"

namespace warpdice::random {

using detail::Cost;

constexpr Cost cost_in(detail::Costs costs, bool is_f32) { return is_f32 ? costs.in_f32 : costs.in_f64; }

/// In each step of a tile, a thread makes a group of values.
struct Tiling {
  unsigned group;
  bool rejects;
  Cost cost;

  /// Large blocks gather enough retries to fill their warps.
  [[nodiscard]] constexpr unsigned threads() const { return rejects ? 256 : 128; }

  /// Limits the registers of a kernel with retries, so that other blocks run while one waits at its barrier.
  [[nodiscard]] constexpr unsigned resident_blocks() const { return !rejects ? 1 : cost == Cost::medium ? 3 : 4; }

  /// Steps side by side, which share the loading of keys and coefficients.
  [[nodiscard]] constexpr unsigned unroll() const { return cost == Cost::heavy ? 1 : cost == Cost::medium ? 2 : 4; }

  /// The longest tiles that still give a large GPU several rounds of warps. Long ones repay a thread's set-up where
  /// arithmetic is the limit. A thread has 32 bits to mark retries.
  [[nodiscard]] constexpr unsigned steps_for(std::uint64_t values) const {
    constexpr std::uint64_t kEnoughThreads = std::uint64_t{1} << 19;
    unsigned steps = rejects ? 32 / group : cost == Cost::memory ? 4 : 32;
    while (steps > unroll() && values / (steps * group) < kEnoughThreads) {
      steps /= 2;
    }
    return steps;
  }
};

}  // namespace warpdice::random
