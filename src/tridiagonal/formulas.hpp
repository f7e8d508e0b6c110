// The portable sources, compiled as C++ for one number at a time.
#pragma once

#include <cmath>
#include <limits>

#include "runtime/interrupt.hpp"
#include "tridiagonal/jobs.hpp"

namespace warpdice::tridiagonal {

/// a * b + c, rounded once where the processor has an instruction for it.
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

/// 1 / x to within a unit in the last place. A GPU may give NaN for a subnormal x, and 0 for a subnormal result.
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

/// The larger of the two magnitudes, to six digits or better. A GPU compares the high words in a third of the time.
WARPDICE_FUNCTION double larger_size(double a, double b) {
#if defined(__CUDA_ARCH__)
  return __hiloint2double(max(__double2hiint(a) & 0x7fffffff, __double2hiint(b) & 0x7fffffff), 0);
#else
  return magnitude(a) > magnitude(b) ? magnitude(a) : magnitude(b);
#endif
}

/// The power of two that brings a size into the range from 1 to 2, or as near to it as a normal number can.
WARPDICE_FUNCTION double scale_for(double size) {
  constexpr uint64_t kMaxExponent = 0x7fd0000000000000U;
  const uint64_t exponent = __builtin_bit_cast(uint64_t, size) & 0x7ff0000000000000U;
  return __builtin_bit_cast(double, 0x7fe0000000000000U - (exponent < kMaxExponent ? exponent : kMaxExponent));
}

/// Long loops call this with their count, so that Ctrl-C can end them on the CPU. It may throw.
WARPDICE_FUNCTION void allow_interrupt_at([[maybe_unused]] uint64_t count) {
#if !defined(__CUDA_ARCH__)
  runtime::allow_interrupt_at(count);
#endif
}

template <class T>
inline constexpr T kEpsilonOf = std::numeric_limits<T>::epsilon();

template <class T>
inline constexpr T kNanOf = std::numeric_limits<T>::quiet_NaN();

/// Returns the value if the size is within the limit, and otherwise NaN.
template <std::floating_point T>
WARPDICE_FUNCTION T unless_over(T value, T size, T limit) {
  return size <= limit ? value : kNanOf<T>;
}

/// A CPU is very slow on subnormals, which couplings that fade along a run would become.
template <class T>
inline constexpr T kNegligible = kEpsilonOf<T> * kEpsilonOf<T>;

template <std::floating_point T>
WARPDICE_FUNCTION T unless_negligible(T ratio) {
#if defined(__CUDA_ARCH__)
  return ratio;
#else
  return magnitude(ratio) < kNegligible<T> ? 0 : ratio;
#endif
}

/// The other names that the portable sources expect, for arrays of the given type.
#define WARPDICE_TRIDIAGONAL_NAMES_FOR(Type)                                 \
  using Element = Type;                                                      \
  using Arrays = ArraysOf<Element>;                                          \
  static constexpr Scalar kEpsilon = std::numeric_limits<Scalar>::epsilon(); \
  WARPDICE_FORMULA Scalar element_epsilon() { return kEpsilonOf<Element>; }  \
  WARPDICE_FORMULA Scalar not_a_number() { return kNanOf<Scalar>; }          \
  WARPDICE_FORMULA Real real(Scalar value) { return value - Real{}; }

/// For the methods that compute in the type of their arrays.
#define WARPDICE_TRIDIAGONAL_NAMES WARPDICE_TRIDIAGONAL_NAMES_FOR(Scalar)

/// The methods without pivoting.
template <class Scalar>
struct Plain {
  using Real = Scalar;
  enum { kPartRows = kPlainRows };
  WARPDICE_TRIDIAGONAL_NAMES
#include "tridiagonal/portable/plain.inc"
#include "tridiagonal/portable/thomas_sweep.inc"
};

/// The pivoting tree.
template <class T>
struct Pivoted {
  using Scalar = double;
  using Real = Scalar;
  enum { kPartRows = kPivotedRows };
  WARPDICE_TRIDIAGONAL_NAMES_FOR(T)
#include "tridiagonal/portable/pivoted.inc"
};

}  // namespace warpdice::tridiagonal
