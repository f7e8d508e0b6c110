// A chunk is worked in tiles, each stage a short loop over arrays in the first-level cache.
#pragma once

#include <cstdint>

#include "random/cpu/kernels.hpp"
#include "random/cpu/noise.hpp"

namespace warpdice::random::cpu::WARPDICE_ISA {

inline constexpr unsigned kTileBlocks = 256;

static_assert(kTileBlocks % kBatchBlocks == 0);

template <class T>
constexpr T smaller(T a, T b) {
  return a < b ? a : b;
}

constexpr unsigned rounded_up(unsigned count, unsigned multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

/// A stretch of a chunk that does not cross a multiple of the tile size.
struct Tile {
  unsigned place;  // in the chunk
  unsigned count;
  unsigned skipped;  // slots of the first block that come before it
  std::uint32_t first_block;
  unsigned blocks;
};

/// A block serves `group` values, and a tile has up to `size`. Both are powers of two.
template <class Visitor>
WARPDICE_FUNCTION void for_each_tile(Chunk chunk, unsigned group, unsigned size, const Visitor& visit) {
  for (unsigned place = 0; place < chunk.count;) {
    const std::uint64_t index = chunk.first_index + place;
    const unsigned count = smaller(chunk.count - place, size - (detail::low_half(index) & (size - 1)));
    const unsigned skipped = detail::low_half(index) & (group - 1);
    const int group_bits = __builtin_ctz(group);
    visit(Tile{.place = place,
               .count = count,
               .skipped = skipped,
               .first_block = detail::low_half(index >> group_bits),
               .blocks = (skipped + count + group - 1) >> group_bits});
    place += count;
  }
}

/// Stores the low bytes of each value, from an element of the job's output on.
template <class Value>
__attribute__((noinline)) void store_integers(const ChunkJob& job, std::uint64_t element, const Value* values,
                                              unsigned count) {
  with_width(job.width, [&]<class T>(T) {
    // The output need not be aligned.
    char* const __restrict out = static_cast<char*>(job.out) + element * sizeof(T);
    for (std::size_t k = 0; k < count; ++k) {
      const auto value = static_cast<T>(values[k]);
      __builtin_memcpy(out + k * sizeof value, &value, sizeof value);
    }
  });
}

}  // namespace warpdice::random::cpu::WARPDICE_ISA
