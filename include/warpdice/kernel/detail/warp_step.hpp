// A warp engine's output, for a word or a SIMD register of them, and the plain step.
#pragma once

#include "../warp_parameters.hpp"
#include "config.hpp"

namespace warpdice::detail {

template <class Word>
WARPDICE_FUNCTION Word warp_output(WarpOutput output, Word a, Word b, Word next) {
  if (output == WarpOutput::mixed) {
    return warp_mixed(a, b);
  }
  return output == WarpOutput::sum ? a + b : next;
}

#if !defined(__CUDACC_RTC__)
/// One step of a state in its stored order, with a word for each lane to `out`. The reference for all back ends.
inline void warp_step(const WarpParameters& engine, std::uint32_t* state, std::uint32_t* out) {
  const std::size_t stride = engine.buffered ? 2 : 1;
  std::uint32_t x[kMaxWarpLanes];
  for (unsigned lane = 0; lane < engine.lanes; ++lane) {
    x[lane] = state[lane * stride];
  }
  for (unsigned lane = 0; lane < engine.lanes; ++lane) {
    const std::uint32_t a = x[engine.a[lane]];
    const std::uint32_t b = x[engine.b[lane]];
    std::uint32_t next = warp_next<std::uint32_t>(a, b, engine.left, engine.right[lane]);
    if (engine.buffered) {
      next ^= state[lane * stride + 1];
      state[lane * stride + 1] = x[engine.c[lane]];
    }
    state[lane * stride] = next;
    out[lane] = warp_output(engine.output, a, b, next);
  }
}
#endif

/// Whether the sizes, lane numbers and shifts are in range. It says nothing of the period.
WARPDICE_CONSTEXPR bool is_well_formed(const WarpParameters& engine) {
  const unsigned lanes = engine.lanes;
  bool good = lanes == 32 || (!engine.buffered && (lanes == 8 || lanes == 16 || lanes == 64));
  for (unsigned lane = 0; good && lane < lanes; ++lane) {
    good = engine.a[lane] < lanes && engine.b[lane] < lanes && engine.c[lane] < lanes && engine.right[lane] < 32;
  }
  return good && engine.left < 32;
}

}  // namespace warpdice::detail
