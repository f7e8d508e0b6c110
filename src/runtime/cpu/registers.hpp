// One register of the instruction set that this file is being compiled for, and the few operations
// that the compiler's vector extensions lack or compile badly.
//
// WARPDICE_ISA names the namespace, so that the linker never takes one set's code for another's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "warpdice/kernel/detail/config.hpp"

#if defined(__x86_64__)
// g++ 12 warns of its own AVX-512 header (GCC bug 105593).
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop

#include "runtime/cpu/soft_fma.hpp"
#else
#include <arm_neon.h>
#endif

namespace warpdice::runtime::WARPDICE_ISA {

#if defined(__AVX512F__)
inline constexpr std::size_t kVectorBytes = 64;
#define WARPDICE_X86(operation) _mm512_##operation
#elif defined(__AVX2__)
inline constexpr std::size_t kVectorBytes = 32;
#define WARPDICE_X86(operation) _mm256_##operation
#else
inline constexpr std::size_t kVectorBytes = 16;
#define WARPDICE_X86(operation) _mm_##operation
#endif

template <class T>
struct VectorOf {
  typedef T Type __attribute__((vector_size(kVectorBytes)));  // NOLINT(modernize-use-using): an alias drops it
};

template <class T>
using Vector = typename VectorOf<T>::Type;

template <class T>
inline constexpr unsigned kLanes = kVectorBytes / sizeof(T);

template <class To, class From>
WARPDICE_FUNCTION Vector<To> as_vector_of(From vector) {
  return __builtin_bit_cast(Vector<To>, vector);
}

template <class T>
WARPDICE_FUNCTION Vector<T> load_vector(const void* from) {
  Vector<T> vector;
  __builtin_memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class V>
WARPDICE_FUNCTION void store_vector(void* to, V vector) {
  __builtin_memcpy(to, &vector, sizeof vector);
}

/// In each 16 bytes, the words Pick... of a's four followed by b's four. These are single instructions.
template <unsigned... Pick>
WARPDICE_FUNCTION Vector<std::uint32_t> shuffle_quads(Vector<std::uint32_t> a, Vector<std::uint32_t> b) {
  constexpr auto kSource = [](std::size_t lane) {
    constexpr unsigned kPicks[] = {Pick...};
    const unsigned pick = kPicks[lane % 4];
    return lane / 4 * 4 + pick % 4 + pick / 4 * kLanes<float>;
  };
  return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) __attribute__((always_inline)) {
    return as_vector_of<std::uint32_t>(
        __builtin_shufflevector(as_vector_of<float>(a), as_vector_of<float>(b), kSource(Lane)...));
  }(std::make_index_sequence<kLanes<float>>{});
}

#if defined(__x86_64__)

/// The 64-bit products of the even words.
WARPDICE_FUNCTION Vector<std::uint32_t> multiply_even(Vector<std::uint32_t> a, Vector<std::uint32_t> b) {
  return as_vector_of<std::uint32_t>(WARPDICE_X86(mul_epu32)(as_vector_of<long long>(a), as_vector_of<long long>(b)));
}

WARPDICE_FUNCTION Vector<float> vector_sqrt(Vector<float> x) { return WARPDICE_X86(sqrt_ps)(x); }
WARPDICE_FUNCTION Vector<double> vector_sqrt(Vector<double> x) { return WARPDICE_X86(sqrt_pd)(x); }
WARPDICE_FUNCTION Vector<float> vector_min(Vector<float> a, Vector<float> b) { return WARPDICE_X86(min_ps)(a, b); }
WARPDICE_FUNCTION Vector<double> vector_min(Vector<double> a, Vector<double> b) { return WARPDICE_X86(min_pd)(a, b); }
WARPDICE_FUNCTION Vector<float> vector_max(Vector<float> a, Vector<float> b) { return WARPDICE_X86(max_ps)(a, b); }
WARPDICE_FUNCTION Vector<double> vector_max(Vector<double> a, Vector<double> b) { return WARPDICE_X86(max_pd)(a, b); }

#else

WARPDICE_FUNCTION Vector<std::uint32_t> multiply_even(Vector<std::uint32_t> a, Vector<std::uint32_t> b) {
  return vreinterpretq_u32_u64(vmull_u32(vmovn_u64(vreinterpretq_u64_u32(a)), vmovn_u64(vreinterpretq_u64_u32(b))));
}

WARPDICE_FUNCTION Vector<float> vector_sqrt(Vector<float> x) { return vsqrtq_f32(x); }
WARPDICE_FUNCTION Vector<double> vector_sqrt(Vector<double> x) { return vsqrtq_f64(x); }
WARPDICE_FUNCTION Vector<float> vector_min(Vector<float> a, Vector<float> b) { return vminq_f32(a, b); }
WARPDICE_FUNCTION Vector<double> vector_min(Vector<double> a, Vector<double> b) { return vminq_f64(a, b); }
WARPDICE_FUNCTION Vector<float> vector_max(Vector<float> a, Vector<float> b) { return vmaxq_f32(a, b); }
WARPDICE_FUNCTION Vector<double> vector_max(Vector<double> a, Vector<double> b) { return vmaxq_f64(a, b); }

#endif

#if defined(__AVX2__)
/// table[index % Size] in each lane, for a power of two. The table has at least a register's worth of words.
template <unsigned Size>
WARPDICE_FUNCTION Vector<std::uint32_t> look_up(const std::uint32_t* table, Vector<std::uint32_t> index) {
  const auto places = as_vector_of<long long>(index);
#if defined(__AVX512F__)
  static_assert(Size == 16 || Size == 32);
  const auto front = load_vector<long long>(table);
  if constexpr (Size == 16) {
    return as_vector_of<std::uint32_t>(_mm512_permutexvar_epi32(places, front));
  } else {
    return as_vector_of<std::uint32_t>(_mm512_permutex2var_epi32(front, places, load_vector<long long>(table + 16)));
  }
#else
  if constexpr (Size == 8) {
    return as_vector_of<std::uint32_t>(_mm256_permutevar8x32_epi32(load_vector<long long>(table), places));
  } else {
    const auto is_back = as_vector_of<std::int32_t>(index << (32 - __builtin_ctz(Size))) < 0;
    return is_back ? look_up<Size / 2>(table + Size / 2, index) : look_up<Size / 2>(table, index);
  }
#endif
}
#endif

/// Without it, vector_fma is exact but slow.
#if defined(__FMA__) || defined(__aarch64__)
inline constexpr bool kHasFma = true;
#else
inline constexpr bool kHasFma = false;
#endif

#if defined(__FMA__)
WARPDICE_FUNCTION Vector<float> vector_fma(Vector<float> a, Vector<float> b, Vector<float> c) {
  return WARPDICE_X86(fmadd_ps)(a, b, c);
}
WARPDICE_FUNCTION Vector<double> vector_fma(Vector<double> a, Vector<double> b, Vector<double> c) {
  return WARPDICE_X86(fmadd_pd)(a, b, c);
}
#elif defined(__aarch64__)
WARPDICE_FUNCTION Vector<float> vector_fma(Vector<float> a, Vector<float> b, Vector<float> c) {
  return vfmaq_f32(c, a, b);
}
WARPDICE_FUNCTION Vector<double> vector_fma(Vector<double> a, Vector<double> b, Vector<double> c) {
  return vfmaq_f64(c, a, b);
}
#else
WARPDICE_FUNCTION Vector<float> vector_fma(Vector<float> a, Vector<float> b, Vector<float> c) {
  return soft::fma(a, b, c);
}
WARPDICE_FUNCTION Vector<double> vector_fma(Vector<double> a, Vector<double> b, Vector<double> c) {
  return soft::fma(a, b, c);
}
#endif

WARPDICE_FUNCTION Vector<float> vector_to_real(Vector<std::uint32_t> words) {
  return __builtin_convertvector(as_vector_of<std::int32_t>(words), Vector<float>);
}

WARPDICE_FUNCTION Vector<double> vector_to_real(Vector<std::uint64_t> words) {
#if defined(__AVX512DQ__) || defined(__aarch64__)
  return __builtin_convertvector(as_vector_of<std::int64_t>(words), Vector<double>);
#else
  // Each half becomes the mantissa of a large power of two, which is then taken away.
  const auto high = as_vector_of<double>((words >> 32) | 0x4530000000000000U);
  const auto low = as_vector_of<double>((words & 0xffffffffU) | 0x4330000000000000U);
  return (high - (0x1p84 + 0x1p52)) + low;
#endif
}

/// A bit for each lane of a comparison's result, lane 0 lowest.
WARPDICE_FUNCTION std::uint64_t lane_bits(Vector<std::int32_t> mask) {
#if defined(__AVX512DQ__)
  return _mm512_movepi32_mask(as_vector_of<long long>(mask));
#elif defined(__x86_64__)
  return static_cast<unsigned>(WARPDICE_X86(movemask_ps)(as_vector_of<float>(mask)));
#else
  return vaddvq_u32(as_vector_of<std::uint32_t>(mask) & Vector<std::uint32_t>{1, 2, 4, 8});
#endif
}

WARPDICE_FUNCTION std::uint64_t lane_bits(Vector<std::int64_t> mask) {
#if defined(__AVX512DQ__)
  return _mm512_movepi64_mask(as_vector_of<long long>(mask));
#elif defined(__x86_64__)
  return static_cast<unsigned>(WARPDICE_X86(movemask_pd)(as_vector_of<double>(mask)));
#else
  return vaddvq_u64(as_vector_of<std::uint64_t>(mask) & Vector<std::uint64_t>{1, 2});
#endif
}

#undef WARPDICE_X86

}  // namespace warpdice::runtime::WARPDICE_ISA
