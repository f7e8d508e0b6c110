// What the formulas of gradients share. They are compiled without contraction, so their operators give the same bits
// everywhere. Each back end has a private copy.
#pragma once

#include "warpdice/kernel/detail/formulas.hpp"

#if defined(__CUDACC__)
#define WARPDICE_SHORT static __device__ __forceinline__
#define WARPDICE_LONG static __device__ __noinline__
#else
#define WARPDICE_SHORT static WARPDICE_FUNCTION
#define WARPDICE_LONG static __attribute__((noinline))
#endif

namespace warpdice::random::gradients {

using detail::fma, detail::magnitude, detail::maximum, detail::minimum, detail::sqrt;
using F64 = detail::ScalarFormulas<double>;

/// For a positive normal number.
template <class Real>
WARPDICE_SHORT Real ln(Real x) {
  return detail::ScalarFormulas<Real>::log_positive(x);
}

WARPDICE_SHORT double ln_one_plus(double x) { return F64::log_of_one_less(-x); }

/// ln(1 + x) - x, with all digits of a small result.
WARPDICE_SHORT double ln_one_plus_less(double x) {
  const auto split = F64::split_one_plus(x, 1 + x);
  const double tail = F64::log_tail(split.fraction);
  return split.exponent == 0 ? fma(fma(tail, x, 1.0 / 3), x, -0.5) * x * x : F64::log_with_tail(split, tail) - x;
}

WARPDICE_SHORT double e_to(double x) { return F64::times_exp(1, minimum(x, F64::kHighestExpArgument)); }

/// ln(x) - digamma(x) - r / 2, for r = 1 / x and x from 10 up.
template <class Real>
WARPDICE_SHORT Real digamma_tail(Real r) {
  const Real square = r * r;
  auto sum = static_cast<Real>(1.0 / 252);
  if constexpr (sizeof(Real) == 8) {
    sum = fma(fma(fma(fma(1.0 / 12, square, -691.0 / 32760), square, 1.0 / 132), square, -1.0 / 240), square, sum);
  }
  return square * fma(fma(sum, square, static_cast<Real>(-1.0 / 120)), square, static_cast<Real>(1.0 / 12));
}

/// For x from 10 up.
template <class Real>
WARPDICE_SHORT Real digamma(Real x) {
  const Real r = 1 / x;
  return ln(x) - fma(r, Real{0.5}, digamma_tail(r));
}

/// digamma(x + step) - digamma(x), for positive arguments.
WARPDICE_SHORT double digamma_step(double x, double step) {
  double sum = 0;
  for (int shift = 0; shift < 10 && x < 10; ++shift) {
    sum += step / (x + step) / x;
    x += 1;
  }
  return sum + ln_one_plus(step / x) + step / (x + step) / x / 2 + (digamma_tail(1 / x) - digamma_tail(1 / (x + step)));
}

/// A number with its derivative.
template <class Real>
struct Dual {
  Real value, slope;

  friend WARPDICE_FUNCTION Dual operator+(Dual a, Dual b) { return {a.value + b.value, a.slope + b.slope}; }
  friend WARPDICE_FUNCTION Dual operator-(Dual a, Dual b) { return {a.value - b.value, a.slope - b.slope}; }
  friend WARPDICE_FUNCTION Dual operator+(Dual a, Real b) { return {a.value + b, a.slope}; }
  friend WARPDICE_FUNCTION Dual operator*(Dual a, Real b) { return {a.value * b, a.slope * b}; }
  friend WARPDICE_FUNCTION Dual operator*(Dual a, Dual b) {
    return {a.value * b.value, fma(a.value, b.slope, a.slope * b.value)};
  }
  friend WARPDICE_FUNCTION Dual reciprocal(Dual a) {
    const Real r = 1 / a.value;
    return {r, -(a.slope * r) * r};
  }
};

}  // namespace warpdice::random::gradients
