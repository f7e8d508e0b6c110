// The 32 lanes lie across a few registers, and the engine's permutations are compiled in.
#include "engines/warp/cpu/kernels.hpp"

#include <utility>

#include "runtime/cpu/registers.hpp"
#include "warpdice/kernel/detail/warp_step.hpp"

namespace warpdice::engines::cpu::WARPDICE_ISA {
namespace {

namespace simd = runtime::WARPDICE_ISA;

#if defined(__AVX2__)
using Part = simd::Vector<std::uint32_t>;
#else
// SSE2 can neither shift lanes by different counts nor permute across registers.
using Part = std::uint32_t;
#endif

constexpr unsigned kLanes = 32;
constexpr unsigned kWidth = sizeof(Part) / sizeof(std::uint32_t);
constexpr unsigned kParts = kLanes / kWidth;

/// A word for each lane.
struct Row {
  Part part[kParts];
};

using Table = WarpParameters::Table WarpParameters::*;

template <unsigned Count, class Visitor>
WARPDICE_FUNCTION void for_each_index(const Visitor& visit) {
  [&]<unsigned... Index>(std::integer_sequence<unsigned, Index...>) __attribute__((always_inline)) {
    (visit.template operator()<Index>(), ...);
  }(std::make_integer_sequence<unsigned, Count>{});
}

WARPDICE_FUNCTION std::uint32_t word_at(const Row& row, unsigned lane) {
  std::uint32_t word = 0;
  __builtin_memcpy(&word, reinterpret_cast<const char*>(&row) + lane * sizeof word, sizeof word);
  return word;
}

#if defined(__AVX2__) && !defined(__AVX512F__)
/// Broadcasts from memory and blends. These use no shuffle unit, of which a permutation of four registers needs much.
template <const WarpParameters& Engine, Table Which, unsigned First, unsigned Count>
WARPDICE_FUNCTION __m256i blend_tree(const Row& x) {
  if constexpr (Count == 1) {
    return _mm256_set1_epi32(static_cast<int>(word_at(x, (Engine.*Which)[First])));
  } else {
    constexpr unsigned kHalf = Count / 2;
    constexpr int kUpper = ((1 << kHalf) - 1) << (First % kWidth + kHalf);
    const __m256i lower = blend_tree<Engine, Which, First, kHalf>(x);
    const __m256i upper = blend_tree<Engine, Which, First + kHalf, kHalf>(x);
    return _mm256_blend_epi32(lower, upper, kUpper);
  }
}
#endif

/// x[table[i]] for the lanes i of the part that starts at lane First.
template <const WarpParameters& Engine, Table Which, unsigned First>
WARPDICE_FUNCTION Part permuted(const Row& x) {
#if defined(__AVX512F__)
  return [&]<unsigned... Lane>(std::integer_sequence<unsigned, Lane...>) __attribute__((always_inline)) {
    return __builtin_shufflevector(x.part[0], x.part[1], (Engine.*Which)[First + Lane]...);
  }(std::make_integer_sequence<unsigned, kWidth>{});
#elif defined(__AVX2__)
  return simd::as_vector_of<std::uint32_t>(blend_tree<Engine, Which, First, kWidth>(x));
#else
  return word_at(x, (Engine.*Which)[First]);
#endif
}

template <const WarpParameters& Engine, unsigned First>
WARPDICE_FUNCTION Part right_shifts() {
  return []<unsigned... Lane>(std::integer_sequence<unsigned, Lane...>) __attribute__((always_inline)) {
    return Part{Engine.right[First + Lane]...};
  }(std::make_integer_sequence<unsigned, kWidth>{});
}

template <const WarpParameters& Engine>
struct State {
  static constexpr unsigned kStride = Engine.buffered ? 2 : 1;

  Row x{};
  Row y{};

  static WARPDICE_FUNCTION State load(const std::uint32_t* stored) {
    std::uint32_t rows[2][kLanes]{};
    for (unsigned k = 0; k < kLanes * kStride; ++k) {
      rows[k % kStride][k / kStride] = stored[k];
    }
    return __builtin_bit_cast(State, rows);
  }

  WARPDICE_FUNCTION void store(std::uint32_t* stored) const {
    const Row rows[2]{x, y};
    for (unsigned k = 0; k < kLanes * kStride; ++k) {
      stored[k] = word_at(rows[k % kStride], k / kStride);
    }
  }

  /// Calls take(first lane, words) for each part of the step's output.
  template <class Take>
  WARPDICE_FUNCTION void step(const Take& take) {
#if defined(__AVX2__) && !defined(__AVX512F__)
    asm("" : "+m"(x));  // or the compiler would take the words out of registers, with shuffles
#endif
    Row next;
    for_each_index<kParts>([&]<unsigned Index>() __attribute__((always_inline)) {
      constexpr unsigned kFirst = Index * kWidth;
      const Part a = permuted<Engine, &WarpParameters::a, kFirst>(x);
      const Part b = permuted<Engine, &WarpParameters::b, kFirst>(x);
      next.part[Index] = detail::warp_next(a, b, Engine.left, right_shifts<Engine, kFirst>());
      if constexpr (Engine.buffered) {
        next.part[Index] ^= y.part[Index];
        y.part[Index] = permuted<Engine, &WarpParameters::c, kFirst>(x);
      }
      take(kFirst, detail::warp_output(Engine.output, a, b, next.part[Index]));
    });
    for_each_index<kParts>([&]<unsigned Index>() __attribute__((always_inline)) { x.part[Index] = next.part[Index]; });
  }
};

template <const WarpParameters& Engine>
void fill(std::uint32_t* stored, std::uint64_t steps, std::uint32_t* out) {
  auto state = State<Engine>::load(stored);
  for (; steps > 0; --steps, out += kLanes) {
    state.step([&](unsigned first, Part words) { simd::store_vector(out + first, words); });
  }
  state.store(stored);
}

template <const WarpParameters& Engine>
void jump(std::uint32_t* stored, const std::uint64_t* polynomial) {
  auto state = State<Engine>::load(stored);
  State<Engine> sum;
  for (unsigned term = 0; term < 32 * kLanes * State<Engine>::kStride; ++term) {
    const std::uint32_t mask = 0U - static_cast<std::uint32_t>((polynomial[term / 64] >> (term % 64)) & 1U);
    WARPDICE_UNROLL
    for (unsigned k = 0; k < kParts; ++k) {
      sum.x.part[k] ^= state.x.part[k] & mask;
      sum.y.part[k] ^= state.y.part[k] & mask;
    }
    state.step([](unsigned /*first*/, Part /*words*/) {});
  }
  sum.store(stored);
}

}  // namespace

const Kernels kKernels{.warp = {fill<kWarp>, jump<kWarpStandard>},
                       .standard = {fill<kWarpStandard>, jump<kWarpStandard>},
                       .buffered = {fill<kWarpBuffered>, jump<kWarpBuffered>},
                       .correlated = {fill<kWarpCorrelated>, jump<kWarpStandard>}};

}  // namespace warpdice::engines::cpu::WARPDICE_ISA
