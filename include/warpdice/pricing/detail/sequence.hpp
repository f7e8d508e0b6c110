// The points that drive Monte Carlo's paths.
#pragma once

#include "warpdice/kernel/detail/formulas.hpp"
#include "warpdice/kernel/philox.hpp"
#include "warpdice/kernel/sobol.hpp"

// Loops over a few assets lose more by unrolling than they gain.
#if defined(__CUDA_ARCH__)
#define WARPDICE_KEEP_LOOP _Pragma("unroll 1")
#else
#define WARPDICE_KEEP_LOOP
#endif

// A kernel that is compiled for its number of assets may unroll the loops over them.
#if !defined(WARPDICE_ASSET_LOOP)
#define WARPDICE_ASSET_LOOP WARPDICE_KEEP_LOOP
#endif

namespace warpdice::detail::paths {

/// Neighbouring points that share all but the lowest bits of their index.
inline constexpr uint32_t kGroupBits = 5;
inline constexpr uint32_t kGroupSize = 1U << kGroupBits;

/// 32 digits for each coordinate of each point of each replica.
struct Sequence {
  /// For each dimension and each kGroupBits bits of the index, what their values add to the digits. The digits are
  /// reversed if they will be scrambled.
  const uint32_t* digits;
  uint32_t levels;
  /// Later ones are pseudo-random.
  uint32_t sobol_dims;
  bool is_scrambled;
  PhiloxKey scrambling, filling;

  WARPDICE_FUNCTION const uint32_t* of_lanes(uint32_t dim) const { return digits + dim * levels * kGroupSize; }

  WARPDICE_FUNCTION uint32_t of_group(uint32_t dim, uint32_t group) const {
    const uint32_t* table = of_lanes(dim);
    uint32_t sum = 0;
    WARPDICE_KEEP_LOOP
    for (; group != 0; group >>= kGroupBits) {
      table += kGroupSize;
      sum ^= table[group % kGroupSize];
    }
    return sum;
  }

  /// The keys are block `dim` of the replica's stream.
  static WARPDICE_FUNCTION uint32_t scrambled(uint32_t reversed, const PhiloxBlock& keys) {
    return reversed_bits(ScalarFormulas<float>::scrambled_digits(reversed, keys.c0, keys.c1, keys.c2));
  }

  /// The lower half of the number of a pseudo-random word's block. The group is its upper half.
  static WARPDICE_FUNCTION uint32_t block_of(uint32_t dim, uint32_t lane) { return dim * (kGroupSize / 4) + lane / 4; }
};

}  // namespace warpdice::detail::paths
