// Each 64-bit lane skips ahead to a part of the output of its own. Their words are transposed in registers, so that a
// lane stores whole vectors.
#include "engines/mwc/simd.hpp"

#include <utility>

#include "runtime/cpu/registers.hpp"

namespace warpdice::engines::cpu::WARPDICE_ISA {
namespace {

namespace simd = runtime::WARPDICE_ISA;

using detail::MwcState;
using Words = simd::Vector<std::uint32_t>;
using Wide = simd::Vector<std::uint64_t>;

constexpr unsigned kSetLanes = simd::kLanes<std::uint64_t>;
constexpr unsigned kVectorWords = simd::kLanes<std::uint32_t>;
/// The parts of 16 bytes in a vector.
constexpr unsigned kQuads = kVectorWords / 4;
/// A step waits for the carry of the one before, so several sets of lanes take turns.
constexpr unsigned kSets = 3;
constexpr unsigned kParts = kSets * kSetLanes;
constexpr unsigned kLineWords = 16;

/// The digits are in the low halves. The multiplication ignores the high halves.
struct LaneSet {
  Wide x, y, z, c;

  WARPDICE_FUNCTION Words step() {
    const Words multiplier = Words{} + detail::kMwcMultiplier;
    const Wide sum =
        simd::as_vector_of<std::uint64_t>(simd::multiply_even(simd::as_vector_of<std::uint32_t>(x), multiplier)) + c;
    *this = {y, z, sum, sum >> 32};
    return simd::as_vector_of<std::uint32_t>(sum);
  }

  /// Each quad has the first word of its two lanes, and then their second.
  WARPDICE_FUNCTION Words two_words() {
    const Words first = step();
    const Words second = step();
    return simd::shuffle_quads<0, 2, 4, 6>(first, second) ^ simd::shuffle_quads<1, 3, 5, 7>(first, second);
  }
};

/// The even quads of a and then of b, or the odd ones.
template <unsigned Odd>
WARPDICE_FUNCTION Words every_other_quad(Words a, Words b) {
  return [&]<unsigned... Lane>(std::integer_sequence<unsigned, Lane...>) __attribute__((always_inline)) {
    return simd::as_vector_of<std::uint32_t>(__builtin_shufflevector(simd::as_vector_of<std::uint64_t>(a),
                                                                     simd::as_vector_of<std::uint64_t>(b),
                                                                     Lane / 2 * 4 + Odd * 2 + Lane % 2 ...));
  }(std::make_integer_sequence<unsigned, kSetLanes>{});
}

/// Vector k gets quad k of each row.
WARPDICE_FUNCTION void transpose_quads(Words (&rows)[kQuads]) {
  if constexpr (kQuads > 1) {
    WARPDICE_UNROLL
    for (unsigned width = 1; width < kQuads; width *= 2) {
      Words next[kQuads];
      WARPDICE_UNROLL
      for (unsigned k = 0; k < kQuads / 2; ++k) {
        next[k] = every_other_quad<0>(rows[2 * k], rows[2 * k + 1]);
        next[k + kQuads / 2] = every_other_quad<1>(rows[2 * k], rows[2 * k + 1]);
      }
      WARPDICE_UNROLL
      for (unsigned k = 0; k < kQuads; ++k) {
        rows[k] = next[k];
      }
    }
  }
}

/// Only with AVX-512 is a vector a whole line, which can go to memory without being read first.
template <bool BypassesCache>
WARPDICE_FUNCTION void store_words(std::uint32_t* to, Words words) {
#if defined(__AVX512F__)
  if constexpr (BypassesCache) {
    return _mm512_stream_si512(reinterpret_cast<__m512i*>(to), simd::as_vector_of<long long>(words));
  }
#endif
  simd::store_vector(to, words);
}

/// Stores the next vector of words of each lane.
template <bool BypassesCache>
WARPDICE_FUNCTION void store_next_vectors(LaneSet (&sets)[kSets], std::uint32_t* out, std::uint64_t part_words) {
  // By set, and by whether the lane is odd.
  Words rows[kSets][2][kQuads];
  WARPDICE_UNROLL
  for (unsigned quad = 0; quad < kQuads; ++quad) {
    WARPDICE_UNROLL
    for (unsigned set = 0; set < kSets; ++set) {
      const Words early = sets[set].two_words();
      const Words late = sets[set].two_words();
      rows[set][0][quad] = simd::shuffle_quads<0, 2, 4, 6>(early, late);
      rows[set][1][quad] = simd::shuffle_quads<1, 3, 5, 7>(early, late);
    }
  }
  WARPDICE_UNROLL
  for (unsigned pair = 0; pair < 2 * kSets; ++pair) {
    Words(&vectors)[kQuads] = rows[pair / 2][pair % 2];
    transpose_quads(vectors);
    WARPDICE_UNROLL
    for (unsigned quad = 0; quad < kQuads; ++quad) {
      store_words<BypassesCache>(out + (pair / 2 * kSetLanes + 2 * quad + pair % 2) * part_words, vectors[quad]);
    }
  }
}

/// Fills kParts parts, and returns the state after the last.
template <bool BypassesCache>
MwcState fill_parts(MwcState state, std::uint32_t* out, std::uint64_t part_words, MwcState part_jump) {
  LaneSet sets[kSets]{};
  for (unsigned part = 0; part < kParts; ++part, state = detail::mwc_jumped(state, part_jump)) {
    LaneSet& set = sets[part / kSetLanes];
    set.x[part % kSetLanes] = state.x;
    set.y[part % kSetLanes] = state.y;
    set.z[part % kSetLanes] = state.z;
    set.c[part % kSetLanes] = state.c;
  }
  for (std::uint64_t done = 0; done < part_words; done += kVectorWords) {
    store_next_vectors<BypassesCache>(sets, out + done, part_words);
  }
#if defined(__AVX512F__)
  // Stores that bypass the cache could otherwise be seen after later ones.
  _mm_sfence();
#endif
  return state;
}

MwcState fill_one_by_one(MwcState state, std::uint32_t* out, std::uint64_t count) {
  for (std::uint64_t k = 0; k < count; ++k) {
    out[k] = detail::mwc_next(&state);
  }
  return state;
}

}  // namespace

void mwc_words(MwcState state, std::uint32_t* out, std::uint64_t count) {
  // Fewer words do not repay the jumps.
  constexpr std::uint64_t kMinWords = 2048;
  // So many would not stay in the cache.
  constexpr std::uint64_t kMinUncachedWords = std::uint64_t{1} << 23;
  if (count < kMinWords) {
    fill_one_by_one(state, out, count);
    return;
  }
  const std::uint64_t head = (0 - reinterpret_cast<std::uintptr_t>(out) / sizeof *out) % kLineWords;
  // With an odd number of lines in a part, the lanes store to different sets of the cache.
  const std::uint64_t part_words = (((count - head) / kParts / kLineWords - 1) | 1) * kLineWords;
  const std::uint64_t end = head + kParts * part_words;
  const auto fill = count < kMinUncachedWords ? fill_parts<false> : fill_parts<true>;
  state = fill(fill_one_by_one(state, out, head), out + head, part_words, detail::mwc_jump_of(part_words));
  fill_one_by_one(state, out + end, count - end);
}

}  // namespace warpdice::engines::cpu::WARPDICE_ISA
