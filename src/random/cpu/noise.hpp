// Philox blocks and Box-Muller pairs in SIMD, written to memory in the order of the draws.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/cpu/pack.hpp"
#include "warpdice/kernel/philox.hpp"

namespace warpdice::random::cpu::WARPDICE_ISA {

using namespace runtime::WARPDICE_ISA;

using Words = Vector<std::uint32_t>;

/// How many registers each stage works on side by side. Found by measurement.
inline constexpr unsigned kPhiloxParts = 4;
inline constexpr unsigned kPairParts = 2;

/// The blocks that one pass of Philox makes.
inline constexpr unsigned kBatchBlocks = kPhiloxParts * kLanes<std::uint32_t>;

/// A Philox block in each lane. Taking products apart swaps the middle two lanes of every four. Rather
/// than swap them back, c2 and c3 always have that order, and c0 and c1 the plain one.
struct BlockVector {
  Words c0, c1, c2, c3;
};

struct Halves {
  Words high, low;
};

WARPDICE_FUNCTION Halves multiply_wide(Words a, std::uint32_t multiplier) {
  const Words factor = Words{} + multiplier;
  const Words even = multiply_even(a, factor);
  const Words odd = multiply_even(as_vector_of<std::uint32_t>(as_vector_of<std::uint64_t>(a) >> 32), factor);
  return {.high = shuffle_quads<1, 3, 5, 7>(even, odd), .low = shuffle_quads<0, 2, 4, 6>(even, odd)};
}

WARPDICE_FUNCTION Words mix(Words high, Words other, Words key) {
  Words early = other ^ key;
#if defined(__AVX2__) && !defined(__AVX512F__)
  // Or the compiler adds the key after the product, on the critical path. AVX-512 has a three-way xor.
  asm("" : "+x"(early));
#endif
  return high ^ early;
}

/// The block that a lane must hold for store_blocks to write them in order.
constexpr unsigned block_of_lane(unsigned lane) { return lane % 4 * (kLanes<std::uint32_t> / 4) + lane / 4; }

WARPDICE_FUNCTION Words in_lane_order(Words blocks) {
  return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) __attribute__((always_inline)) {
    return __builtin_shufflevector(blocks, blocks, block_of_lane(Lane)...);
  }(std::make_index_sequence<kLanes<std::uint32_t>>{});
}

WARPDICE_FUNCTION void store_blocks(const BlockVector& blocks, char* out) {
  const Words front_01 = shuffle_quads<0, 4, 1, 5>(blocks.c0, blocks.c1);
  const Words front_23 = shuffle_quads<2, 6, 3, 7>(blocks.c0, blocks.c1);
  const Words back_02 = shuffle_quads<0, 4, 1, 5>(blocks.c2, blocks.c3);
  const Words back_13 = shuffle_quads<2, 6, 3, 7>(blocks.c2, blocks.c3);
  store_vector(out, shuffle_quads<0, 1, 4, 5>(front_01, back_02));
  store_vector(out + kVectorBytes, shuffle_quads<2, 3, 4, 5>(front_01, back_13));
  store_vector(out + 2 * kVectorBytes, shuffle_quads<0, 1, 6, 7>(front_23, back_02));
  store_vector(out + 3 * kVectorBytes, shuffle_quads<2, 3, 6, 7>(front_23, back_13));
}

/// Blocks whose numbers share their upper half, which makes part of the first two rounds constant.
struct BlockRange {
  detail::PhiloxKey key;
  std::uint64_t stream;
  std::uint32_t high_half;
};

struct OneKey {
  WARPDICE_FUNCTION Words operator()(unsigned /*block*/) const { return Words{}; }
};

/// Writes `count` blocks, rounded up to whole batches. low_halves(i) gives those of blocks i and on,
/// and key_steps(i) what they add to the first word of the key.
template <class LowHalves, class KeySteps = OneKey>
WARPDICE_FUNCTION void write_blocks(BlockRange range, unsigned count, void* out, const LowHalves& low_halves,
                                    const KeySteps& key_steps = {}) {
  for (unsigned first = 0; first < count; first += kBatchBlocks) {
    BlockVector blocks[kPhiloxParts];
    Words steps[kPhiloxParts];
    WARPDICE_UNROLL
    for (unsigned k = 0; k < kPhiloxParts; ++k) {
      steps[k] = key_steps(first + k * kLanes<std::uint32_t>);
      blocks[k] = {.c0 = low_halves(first + k * kLanes<std::uint32_t>),
                   .c1 = Words{} + range.high_half,
                   .c2 = Words{} + detail::low_half(range.stream),
                   .c3 = Words{} + detail::high_half(range.stream)};
    }
    WARPDICE_UNROLL
    for (std::uint32_t round = 0; round < detail::kPhiloxRounds; ++round) {
      const Words k0 = Words{} + detail::round_key(range.key, round).k0;
      const Words k1 = Words{} + detail::round_key(range.key, round).k1;
      WARPDICE_UNROLL
      for (unsigned k = 0; k < kPhiloxParts; ++k) {
        BlockVector& block = blocks[k];
        const Halves p = multiply_wide(block.c0, detail::kPhiloxMultiplier0);
        const Halves q = multiply_wide(block.c2, detail::kPhiloxMultiplier2);
        block = {.c0 = mix(q.high, block.c1, k0 + steps[k]), .c1 = q.low, .c2 = mix(p.high, block.c3, k1), .c3 = p.low};
      }
    }
    WARPDICE_UNROLL
    for (unsigned k = 0; k < kPhiloxParts; ++k) {
      store_blocks(blocks[k],
                   static_cast<char*>(out) + (first + k * kLanes<std::uint32_t>)*sizeof(detail::PhiloxBlock));
    }
  }
}

__attribute__((noinline)) inline void consecutive_blocks(BlockRange range, std::uint32_t first, unsigned count,
                                                         void* out) {
  Words lane_blocks{};
  for (unsigned lane = 0; lane < kLanes<std::uint32_t>; ++lane) {
    lane_blocks[lane] = block_of_lane(lane);
  }
  write_blocks(range, count, out, [&](unsigned block) { return lane_blocks + (first + block); });
}

/// `numbers` is read up to the end of the last batch.
__attribute__((noinline)) inline void scattered_blocks(BlockRange range, const std::uint32_t* numbers, unsigned count,
                                                       void* out) {
  write_blocks(range, count, out,
               [&](unsigned block) { return in_lane_order(load_vector<std::uint32_t>(numbers + block)); });
}

struct TwoVectors {
  Words first, second;
};

/// The even and the odd elements of two vectors, in an order that interleave undoes.
template <class Real>
WARPDICE_FUNCTION TwoVectors deinterleave(Words a, Words b) {
  if constexpr (sizeof(Real) == 4) {
    return {shuffle_quads<0, 2, 4, 6>(a, b), shuffle_quads<1, 3, 5, 7>(a, b)};
  } else {
    return {shuffle_quads<0, 1, 4, 5>(a, b), shuffle_quads<2, 3, 6, 7>(a, b)};
  }
}

template <class Real>
WARPDICE_FUNCTION TwoVectors interleave(Words even, Words odd) {
  if constexpr (sizeof(Real) == 4) {
    return {shuffle_quads<0, 4, 1, 5>(even, odd), shuffle_quads<2, 6, 3, 7>(even, odd)};
  } else {
    return deinterleave<Real>(even, odd);
  }
}

/// Turns `count` words, rounded up to whole packs, into as many standard normal values in their place.
template <class Real>
__attribute__((noinline)) void words_to_normals(void* words, unsigned count) {
  using F = PackFormulas<Real, kPairParts>;
  using Word = detail::WordOf<Real>;
  for (unsigned first = 0; first < count; first += 2 * F::Word::kSize) {
    char* const place = static_cast<char*>(words) + first * sizeof(Real);
    typename F::Word radius_words;
    typename F::Word angle_words;
    WARPDICE_UNROLL
    for (unsigned k = 0; k < kPairParts; ++k) {
      const TwoVectors split = deinterleave<Real>(load_vector<std::uint32_t>(place + 2 * k * kVectorBytes),
                                                  load_vector<std::uint32_t>(place + (2 * k + 1) * kVectorBytes));
      radius_words.part[k] = as_vector_of<Word>(split.first);
      angle_words.part[k] = as_vector_of<Word>(split.second);
    }
    const auto pair = F::box_muller(radius_words, angle_words);
    WARPDICE_UNROLL
    for (unsigned k = 0; k < kPairParts; ++k) {
      const TwoVectors joined = interleave<Real>(as_vector_of<std::uint32_t>(pair.first.part[k]),
                                                 as_vector_of<std::uint32_t>(pair.second.part[k]));
      store_vector(place + 2 * k * kVectorBytes, joined.first);
      store_vector(place + (2 * k + 1) * kVectorBytes, joined.second);
    }
  }
}

}  // namespace warpdice::random::cpu::WARPDICE_ISA
