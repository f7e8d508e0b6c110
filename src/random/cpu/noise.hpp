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

/// Between the plain order of lanes and the one that BlockVector has for c2 and c3.
WARPDICE_FUNCTION Words swapped(Words words) { return shuffle_quads<0, 2, 1, 3>(words, words); }

/// The 64-bit products of the even and of the odd lanes.
struct Products {
  Words even, odd;

  [[nodiscard]] WARPDICE_FUNCTION Words high() const { return shuffle_quads<1, 3, 5, 7>(even, odd); }
  [[nodiscard]] WARPDICE_FUNCTION Words low() const { return shuffle_quads<0, 2, 4, 6>(even, odd); }
};

/// How the odd lanes reach the even places, where the multiplication reads them.
enum class OddLanes : std::uint8_t {
  shuffled,
  /// Through memory, by a load that moves them. With AVX-512, Intel's cores have only two ports for arithmetic, and
  /// this frees them of a sixth of Philox. AMD's have four, and are slower this way.
  reloaded,
};

template <OddLanes Way = OddLanes::shuffled>
WARPDICE_FUNCTION Products multiply_wide(Words a, std::uint32_t multiplier) {
  const Words factor = Words{} + multiplier;
#if defined(__AVX512F__)
  if constexpr (Way == OddLanes::reloaded) {
    const Words stored = a;
    Words odd;
    asm("vmovshdup %1, %0" : "=v"(odd) : "m"(stored));
    return {multiply_even(a, factor), multiply_even(odd, factor)};
  }
#endif
  // With AVX-512 a shuffle has at least as many ports as a shift. Older processors have more for the shift.
  const Words odd = kVectorBytes == 64 ? shuffle_quads<1, 1, 3, 3>(a, a)
                                       : as_vector_of<std::uint32_t>(as_vector_of<std::uint64_t>(a) >> 32);
  return {multiply_even(a, factor), multiply_even(odd, factor)};
}

WARPDICE_FUNCTION Words mix(Words high, Words other, Words key) {
  Words early = other ^ key;
#if defined(__AVX2__) && !defined(__AVX512F__)
  // Or the compiler adds the key after the product, on the critical path. AVX-512 has a three-way xor.
  asm("" : "+x"(early));
#endif
  return high ^ early;
}

/// The block that a lane must hold for store_last_round to write them in order.
constexpr unsigned block_of_lane(unsigned lane) { return lane % 4 * (kLanes<std::uint32_t> / 4) + lane / 4; }

WARPDICE_FUNCTION Words in_lane_order(Words blocks) {
  return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) __attribute__((always_inline)) {
    return __builtin_shufflevector(blocks, blocks, block_of_lane(Lane)...);
  }(std::make_index_sequence<kLanes<std::uint32_t>>{});
}

/// The two multiplications of a round.
struct RoundProducts {
  Products p, q;
};

template <OddLanes Way = OddLanes::shuffled>
WARPDICE_FUNCTION RoundProducts multiply_blocks(const BlockVector& blocks) {
  return {multiply_wide<Way>(blocks.c0, detail::kPhiloxMultiplier0),
          multiply_wide<Way>(blocks.c2, detail::kPhiloxMultiplier2)};
}

WARPDICE_FUNCTION BlockVector end_round(const BlockVector& blocks, const RoundProducts& made, Words k0, Words k1) {
  return {mix(made.q.high(), blocks.c1, k0), made.q.low(), mix(made.p.high(), blocks.c3, k1), made.p.low()};
}

/// What the last round needs: the products of the round before, its own, and its key.
struct LastRound {
  RoundProducts before, last;
  Words k0, k1;
};

/// A product is two neighbouring words of the output. So the last round mixes the products of the round before into
/// the upper halves of its own, which takes fewer shuffles than to take them apart and transpose the blocks.
WARPDICE_FUNCTION void store_last_round(const LastRound& round, char* out) {
  const auto& [before, last, k0, k1] = round;
  const auto mix_upper = [](Words product, Words earlier, Words upper_key) __attribute__((always_inline)) {
    return mix(product, as_vector_of<std::uint32_t>(as_vector_of<std::uint64_t>(earlier) << 32), upper_key);
  };
  const Words upper_k1 = shuffle_quads<0, 4, 1, 5>(Words{}, k1);
  const Words q_01 = mix_upper(last.q.even, before.q.even, shuffle_quads<0, 4, 1, 5>(Words{}, k0));
  const Words q_23 = mix_upper(last.q.odd, before.q.odd, shuffle_quads<2, 6, 3, 7>(Words{}, k0));
  const Words p_02 = mix_upper(last.p.even, before.p.even, upper_k1);
  const Words p_13 = mix_upper(last.p.odd, before.p.odd, upper_k1);
  store_vector(out, shuffle_quads<1, 0, 5, 4>(q_01, p_02));
  store_vector(out + kVectorBytes, shuffle_quads<3, 2, 5, 4>(q_01, p_13));
  store_vector(out + 2 * kVectorBytes, shuffle_quads<1, 0, 7, 6>(q_23, p_02));
  store_vector(out + 3 * kVectorBytes, shuffle_quads<3, 2, 7, 6>(q_23, p_13));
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

/// The first round's products with the lower halves of the blocks' numbers.
WARPDICE_FUNCTION Products first_products(Words low_halves) {
  return multiply_wide(low_halves, detail::kPhiloxMultiplier0);
}

/// Makes `count` blocks, rounded up to whole batches, as far as the products of the last round. For blocks i and on,
/// in rising order, start(i) gives their first_products, key_steps(i) what they add to the first word of the key, and
/// finish(i, LastRound) takes the result.
template <OddLanes Way = OddLanes::shuffled, class Start, class KeySteps, class Finish>
WARPDICE_FUNCTION void make_blocks(BlockRange range, unsigned count, const Start& start, const KeySteps& key_steps,
                                   const Finish& finish) {
  const BlockVector counter{Words{}, Words{} + range.high_half, Words{} + detail::low_half(range.stream),
                            Words{} + detail::high_half(range.stream)};
  for (unsigned first = 0; first < count; first += kBatchBlocks) {
    BlockVector blocks[kPhiloxParts];
    Words steps[kPhiloxParts];
    WARPDICE_UNROLL
    for (unsigned k = 0; k < kPhiloxParts; ++k) {
      const unsigned block = first + k * kLanes<std::uint32_t>;
      steps[k] = key_steps(block);
      blocks[k] = end_round(counter, {start(block), multiply_wide(counter.c2, detail::kPhiloxMultiplier2)},
                            steps[k] + range.key.k0, Words{} + range.key.k1);
    }
    RoundProducts before[kPhiloxParts];
    WARPDICE_UNROLL
    for (std::uint32_t round = 1; round < detail::kPhiloxRounds; ++round) {
      const Words k0 = Words{} + detail::round_key(range.key, round).k0;
      const Words k1 = Words{} + detail::round_key(range.key, round).k1;
      // Each part's multiplications start before the part before it is mixed, which hides their latency.
      RoundProducts made[kPhiloxParts];
      // In the second round, c0 is the same for all blocks, and the compiler must be able to see that.
      const auto multiply = [round](const BlockVector& part) __attribute__((always_inline)) {
        return round == 1 ? multiply_blocks(part) : multiply_blocks<Way>(part);
      };
      made[0] = multiply(blocks[0]);
      WARPDICE_UNROLL
      for (unsigned k = 0; k < kPhiloxParts; ++k) {
        if (k + 1 < kPhiloxParts) {
          made[k + 1] = multiply(blocks[k + 1]);
        }
        if (round + 1 < detail::kPhiloxRounds) {
          blocks[k] = end_round(blocks[k], made[k], k0 + steps[k], k1);
          before[k] = made[k];
        } else {
          finish(first + k * kLanes<std::uint32_t>, LastRound{before[k], made[k], k0 + steps[k], k1});
        }
      }
    }
  }
}

/// Finishes blocks by writing them one after another. Their lanes must have the order of block_of_lane.
struct BlockWriter {
  void* out;

  WARPDICE_FUNCTION void operator()(unsigned block, const LastRound& round) const {
    store_last_round(round, static_cast<char*>(out) + block * sizeof(detail::PhiloxBlock));
  }
};

/// low_halves(i) gives those of the numbers of blocks i and on.
template <class LowHalves, class KeySteps>
WARPDICE_FUNCTION void write_blocks(BlockRange range, unsigned count, void* out, const LowHalves& low_halves,
                                    const KeySteps& key_steps) {
  make_blocks(
      range, count, [&](unsigned block) { return first_products(low_halves(block)); }, key_steps, BlockWriter{out});
}

template <OddLanes Way>
__attribute__((noinline)) void write_consecutive(BlockRange range, std::uint32_t first, unsigned count, void* out) {
  Words lane_blocks{};
  for (unsigned lane = 0; lane < kLanes<std::uint32_t>; ++lane) {
    lane_blocks[lane] = block_of_lane(lane);
  }
  // The products of consecutive numbers need only an addition.
  const auto stepped = [](Words products) {
    return as_vector_of<std::uint32_t>(as_vector_of<std::uint64_t>(products) +
                                       std::uint64_t{detail::kPhiloxMultiplier0} * kLanes<std::uint32_t>);
  };
  Products next = first_products(lane_blocks + first);
  const auto start = [&](unsigned /*block*/) {
    const Products products = next;
    next = {stepped(next.even), stepped(next.odd)};
    return products;
  };
  make_blocks<Way>(range, count, start, OneKey{}, BlockWriter{out});
}

/// Writes `count` blocks, rounded up to whole batches. Those from 2^32 on are not the stream's.
inline void consecutive_blocks(BlockRange range, std::uint32_t first, unsigned count, void* out) {
#if defined(__AVX512F__)
  if (__builtin_cpu_is("intel")) {
    write_consecutive<OddLanes::reloaded>(range, first, count, out);
    return;
  }
#endif
  write_consecutive<OddLanes::shuffled>(range, first, count, out);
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

/// Turns `count` words, rounded up to whole packs, into as many standard normal values, and writes finish(pack) of
/// them. They may take the words' place.
template <class Real, class Finish>
WARPDICE_FUNCTION void transform_normals(const void* words, unsigned count, void* out, const Finish& finish) {
  using F = PackFormulas<Real, kPairParts>;
  using Word = detail::WordOf<Real>;
  for (unsigned first = 0; first < count; first += 2 * F::Word::kSize) {
    const char* const from = static_cast<const char*>(words) + first * sizeof(Real);
    char* const to = static_cast<char*>(out) + first * sizeof(Real);
    typename F::Word radius_words;
    typename F::Word angle_words;
    WARPDICE_UNROLL
    for (unsigned k = 0; k < kPairParts; ++k) {
      const TwoVectors split = deinterleave<Real>(load_vector<std::uint32_t>(from + 2 * k * kVectorBytes),
                                                  load_vector<std::uint32_t>(from + (2 * k + 1) * kVectorBytes));
      radius_words.part[k] = as_vector_of<Word>(split.first);
      angle_words.part[k] = as_vector_of<Word>(split.second);
    }
    const auto normals = F::box_muller(radius_words, angle_words);
    const typename F::NormalPair pair{finish(normals.first), finish(normals.second)};
    WARPDICE_UNROLL
    for (unsigned k = 0; k < kPairParts; ++k) {
      const TwoVectors joined = interleave<Real>(as_vector_of<std::uint32_t>(pair.first.part[k]),
                                                 as_vector_of<std::uint32_t>(pair.second.part[k]));
      store_vector(to + 2 * k * kVectorBytes, joined.first);
      store_vector(to + (2 * k + 1) * kVectorBytes, joined.second);
    }
  }
}

template <class Real>
__attribute__((noinline)) void words_to_normals(void* words, unsigned count) {
  transform_normals<Real>(words, count, words, [](auto normals) __attribute__((always_inline)) { return normals; });
}

}  // namespace warpdice::random::cpu::WARPDICE_ISA
