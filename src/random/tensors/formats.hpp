// The four floating-point formats, and the conversions between them, in forms that vectorise.
#pragma once

#include <cstdint>
#include <type_traits>

#include "runtime/arrays/elements.hpp"

#if defined(__CUDACC__)
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace warpdice::tensors {

using std::uint32_t;
using std::uint64_t;

template <class To, class From>
WARPDICE_FUNCTION To bits_as(From value) {
  return __builtin_bit_cast(To, value);
}

/// The runtime's copy of this file hides each value from the compiler, which keeps it from vectorising.
namespace transparent {
using std::int64_t;
WARPDICE_FUNCTION uint32_t float_bits(float value) { return bits_as<uint32_t>(value); }
WARPDICE_FUNCTION float float_of_bits(uint32_t bits) { return bits_as<float>(bits); }
#include "runtime/arrays/elements.inc"
}  // namespace transparent

template <class T>
struct Format {
  using Bits = std::conditional_t<sizeof(T) == 2, std::uint16_t, detail::WordOf<T>>;
  /// The type in which its arithmetic is done.
  using Real = std::conditional_t<sizeof(T) == 8, double, float>;

  static constexpr uint32_t kCode = static_cast<uint32_t>(kDTypeOf<T>);
  static constexpr int kWidth = 8 * sizeof(T);
  static constexpr int kMantissaBits = kWidth == 64 ? 52 : kWidth == 32 ? 23 : std::is_same_v<T, Float16> ? 10 : 7;
  static constexpr int kBias = (1 << (kWidth - kMantissaBits - 2)) - 1;
  static constexpr auto kSign = static_cast<Bits>(Bits{1} << (kWidth - 1));
  /// Every NaN in a result is this one, which NVIDIA's GPUs make, since processors differ in what they pass on.
  static constexpr auto kNan = static_cast<Bits>(kSign - 1);
  static constexpr auto kInfinity = static_cast<Bits>(kNan >> kMantissaBits << kMantissaBits);
};

/// Calls visit(T{}) for the type of a floating-point DType.
WARPDICE_ANY_CALLER
template <class Visitor>
WARPDICE_FUNCTION auto with_format(DType dtype, const Visitor& visit) {
  return dtype == DType::f16    ? visit(Float16{})
         : dtype == DType::bf16 ? visit(BFloat16{})
         : dtype == DType::f32  ? visit(float{})
                                : visit(double{});
}

template <class T>
WARPDICE_FUNCTION typename Format<T>::Real widened(T value) {
  if constexpr (sizeof(T) == 2) {
#if defined(__CUDA_ARCH__)
    if constexpr (std::is_same_v<T, Float16>) {
      return __half2float(__ushort_as_half(value.bits));
    }
#endif
    return transparent::from_half(value.bits, Format<T>::kCode);
  } else {
    return value;
  }
}

template <class Real>
WARPDICE_FUNCTION bool is_nan(Real value) {
  return value != value;  // NOLINT(misc-redundant-expression): std::isnan may not be called in SIMD sources
}

/// To the nearest, with ties to even.
template <class T>
WARPDICE_FUNCTION T narrowed(typename Format<T>::Real value) {
  if constexpr (sizeof(T) == 2) {
#if defined(__CUDA_ARCH__)
    return {std::is_same_v<T, Float16> ? __half_as_ushort(__float2half_rn(value))
                                       : __bfloat16_as_ushort(__float2bfloat16_rn(value))};
#else
    const uint32_t bits = transparent::to_half(value, Format<T>::kCode);
    return {static_cast<std::uint16_t>(is_nan(value) ? Format<T>::kNan : bits)};
#endif
  } else {
    return bits_as<T>(is_nan(value) ? Format<T>::kNan : bits_as<typename Format<T>::Bits>(value));
  }
}

}  // namespace warpdice::tensors
