// What the portable sources need to compile as C++.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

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

WARPDICE_FUNCTION float larger_size(float a, float b) { return std::fmax(magnitude(a), magnitude(b)); }

/// The power of two that brings a size into the range from 1 to 2, or as near to it as a normal number can.
WARPDICE_FUNCTION double scale_for(double size) {
  constexpr uint64_t kMaxExponent = 0x7fd0000000000000U;
  const uint64_t exponent = __builtin_bit_cast(uint64_t, size) & 0x7ff0000000000000U;
  return __builtin_bit_cast(double, 0x7fe0000000000000U - (exponent < kMaxExponent ? exponent : kMaxExponent));
}

WARPDICE_FUNCTION float scale_for(float size) {
  constexpr uint32_t kMaxExponent = 0x7e800000U;
  const uint32_t exponent = __builtin_bit_cast(uint32_t, size) & 0x7f800000U;
  return __builtin_bit_cast(float, 0x7f000000U - (exponent < kMaxExponent ? exponent : kMaxExponent));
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

/// A square root for bounds, to five digits or better. A GPU gives a negligible number for 0.
template <std::floating_point T>
WARPDICE_FUNCTION T quick_root(T x) {
#if defined(__CUDA_ARCH__)
  T root;
  if constexpr (sizeof(T) == 4) {
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(x));
    return root;
  } else {
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(root) : "d"(x + 0x1p-1000));
    return x * root;
  }
#else
  return std::sqrt(x);
#endif
}

/// A GPU moves an aligned pair of numbers in one instruction.
template <class Real>
struct alignas(sizeof(Real) <= 8 ? 2 * sizeof(Real) : sizeof(Real)) Complex {
  Real re, im;
};

/// A complex element of an array. On the host it need not be aligned.
#if defined(__CUDACC__)
template <class T>
using PairOf = Complex<T>;
#else
template <class T>
struct __attribute__((may_alias)) PairOf {
  T re, im;
};
#endif

template <class Real>
WARPDICE_FUNCTION Real real_part(Real x) {
  return x;
}

template <class Real>
WARPDICE_FUNCTION Real imaginary_part(Real /*x*/) {
  return Real{};
}

template <class Real>
WARPDICE_FUNCTION Real real_part(Complex<Real> x) {
  return x.re;
}

template <class Real>
WARPDICE_FUNCTION Real imaginary_part(Complex<Real> x) {
  return x.im;
}

template <class Value, unsigned Count>
struct Several {
  Value of[Count];
};

#define WARPDICE_IF(condition) if constexpr (condition)

// Unrolling the largest loops pays only where a step is short, and would take minutes to compile elsewhere.
#if defined(__CUDA_ARCH__)
#define WARPDICE_UNROLL_IF_LIGHT _Pragma("unroll (kIsLight ? 64 : 1)")
#else
#define WARPDICE_UNROLL_IF_LIGHT
#endif

/// The other names that the portable sources expect, for arrays of the given type. See portable/rows.inc.
#define WARPDICE_TRIDIAGONAL_NAMES_FOR(Type, Reach, Sides)                       \
  static constexpr int kReach = (Reach), kSides = (Sides);                       \
  static constexpr bool kIsComplex = !std::floating_point<Type>;                 \
  using Component = ComponentOf<Type>;                                           \
  using Pair = PairOf<Component>;                                                \
  using Value = std::conditional_t<kIsComplex, Complex<Real>, Real>;             \
  using Side = std::conditional_t<(Sides) == 1, Value, Several<Value, (Sides)>>; \
  using Mask = decltype(Real{} < Real{});                                        \
  static constexpr Scalar kEpsilon = std::numeric_limits<Scalar>::epsilon();     \
  WARPDICE_FORMULA Scalar element_epsilon() { return kEpsilonOf<Component>; }    \
  WARPDICE_FORMULA Scalar not_a_number() { return kNanOf<Scalar>; }              \
  WARPDICE_FORMULA Real real(Scalar value) { return value - Real{}; }            \
  WARPDICE_FORMULA Value value_of(Real re, [[maybe_unused]] Real im) {           \
    if constexpr (kIsComplex) {                                                  \
      return {re, im};                                                           \
    } else {                                                                     \
      return re;                                                                 \
    }                                                                            \
  }

/// For real tridiagonal systems, in the type of their arrays.
#define WARPDICE_TRIDIAGONAL_NAMES WARPDICE_TRIDIAGONAL_NAMES_FOR(Scalar, 1, 1)

/// Those names and the rest, where Real is one number.
#define WARPDICE_TRIDIAGONAL_SCALAR_NAMES(Type, Reach, Sides)       \
  using Real = Scalar;                                              \
  using Code = uint32_t;                                            \
  WARPDICE_TRIDIAGONAL_NAMES_FOR(Type, Reach, Sides)                \
  WARPDICE_FORMULA Code code(uint32_t status) { return status; }    \
  WARPDICE_FORMULA bool in_any_lane(bool holds) { return holds; }   \
  WARPDICE_FORMULA bool in_every_lane(bool holds) { return holds; } \
  WARPDICE_FORMULA Real narrowed(Real x) { return static_cast<Component>(x); }

}  // namespace warpdice::tridiagonal
