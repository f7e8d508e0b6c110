// The portable sources, compiled as C++ for one number at a time.
#pragma once

#include <cmath>
#include <limits>

#include "tridiagonal/jobs.hpp"

namespace warpdice::tridiagonal {

/// Rounded once where the processor can.
template <std::floating_point T>
WARPDICE_FUNCTION T fused(T a, T b, T c) {
#if defined(__CUDA_ARCH__) || defined(__aarch64__)
  return std::fma(a, b, c);
#else
  return a * b + c;
#endif
}

template <std::floating_point T>
WARPDICE_FUNCTION T magnitude(T x) {
  return std::abs(x);
}

/// Within a unit in the last place. It may be NaN for a subnormal, and 0 where it should be one.
template <std::floating_point T>
WARPDICE_FUNCTION T quick_reciprocal(T x) {
#if defined(__CUDA_ARCH__)
  T guess;
  if constexpr (sizeof(T) == 4) {
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(x));
    return fused(guess, fused(-x, guess, T{1}), guess);
  } else {
    // It has about 20 bits, so this takes Newton's step of the third order.
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
    const T error = fused(-x, guess, T{1});
    return fused(guess, fused(error, error, error), guess);
  }
#else
  return 1 / x;
#endif
}

/// The largest that is at most x, or 0 for a subnormal.
WARPDICE_FUNCTION float power_of_two_within(float x) {
  return __builtin_bit_cast(float, __builtin_bit_cast(uint32_t, x) & 0x7f800000U);
}

WARPDICE_FUNCTION double power_of_two_within(double x) {
  return __builtin_bit_cast(double, __builtin_bit_cast(uint64_t, x) & 0x7ff0000000000000U);
}

template <class T>
inline constexpr T kNanOf = std::numeric_limits<T>::quiet_NaN();

/// NaN unless the size is within the limit.
template <std::floating_point T>
WARPDICE_FUNCTION T unless_over(T value, T size, T limit) {
  return size <= limit ? value : kNanOf<T>;
}

/// A CPU is very slow on subnormals, which couplings that fade along a run would become.
template <class T>
inline constexpr T kNegligible = std::numeric_limits<T>::epsilon() * std::numeric_limits<T>::epsilon();

template <std::floating_point T>
WARPDICE_FUNCTION T unless_negligible(T ratio) {
#if defined(__CUDA_ARCH__)
  return ratio;
#else
  return magnitude(ratio) < kNegligible<T> ? 0 : ratio;
#endif
}

/// The other names that the portable sources expect.
#define WARPDICE_TRIDIAGONAL_NAMES                                           \
  using Arrays = ArraysOf<Scalar>;                                           \
  static constexpr Scalar kEpsilon = std::numeric_limits<Scalar>::epsilon(); \
  WARPDICE_FORMULA Scalar not_a_number() { return kNanOf<Scalar>; }          \
  WARPDICE_FORMULA Real real(Scalar value) { return value - Real{}; }

template <class Scalar>
struct Plain {
  using Real = Scalar;
  enum { kPartRows = kPlainRows };
  WARPDICE_TRIDIAGONAL_NAMES
#include "tridiagonal/portable/plain.inc"
};

template <class Scalar>
struct Pivoted {
  using Real = Scalar;
  enum { kPartRows = kPivotedRows };
  WARPDICE_TRIDIAGONAL_NAMES
#include "tridiagonal/portable/pivoted.inc"
};

}  // namespace warpdice::tridiagonal
