// How the logarithm of a standard gamma value x changes with the shape a.
#pragma once

#include "random/gradients/maths.hpp"

namespace warpdice::random::gradients {

/// The lengths are what the precision needs within each method's range.
template <class Real>
struct GammaRanges {
  static constexpr bool kIsF32 = sizeof(Real) == 4;
  static constexpr Real kMinAsymptotic = kIsF32 ? 6 : 20;
  static constexpr int kOrders = kIsF32 ? 5 : 10;
  static constexpr int kDegree = kIsF32 ? 12 : 27;
  static constexpr int kSeriesTerms = kIsF32 ? 19 : 56;
  static constexpr int kFractionTerms = kIsF32 ? 14 : 64;
  /// With a larger shape, the series and the fraction could overflow.
  static constexpr Real kMaxSummed = kIsF32 ? 32 : 1000;
};

template <class Real>
struct GammaExpansion {
  Real of[GammaRanges<Real>::kOrders][GammaRanges<Real>::kDegree + 1];
};

/// With s = ln(x / a), the derivative is the sum of h_k(s) / a^(k + 1). The equation of the density gives
/// h_0 = s / (e^s - 1) and h_(k + 1) = (h_k' - h_k'(0)) / (e^s - 1). These are their Taylor coefficients.
template <class Real>
constexpr WARPDICE_FUNCTION GammaExpansion<Real> gamma_expansion() {
  using Ranges = GammaRanges<Real>;
  constexpr int kLength = Ranges::kDegree + 2 * Ranges::kOrders + 1;
  double first[kLength] = {1};
  double h[kLength] = {1};
  for (int n = 1; n < kLength; ++n) {
    double factorial = 1;
    for (int k = 1; k <= n; ++k) {
      factorial *= k + 1;
      first[n] -= first[n - k] / factorial;
    }
    h[n] = first[n];
  }
  GammaExpansion<Real> table{};
  for (auto& coefficients : table.of) {
    double next[kLength] = {};
    for (int n = 0; n + 2 < kLength; ++n) {
      for (int k = 0; k <= n; ++k) {
        next[n] += (k + 2) * h[k + 2] * first[n - k];
      }
    }
    for (int n = 0; n < kLength; ++n) {
      if (n <= Ranges::kDegree) {
        coefficients[n] = static_cast<Real>(h[n]);
      }
      h[n] = next[n];
    }
  }
  return table;
}

template <class Real>
WARPDICE_SHORT Real gamma_by_expansion(Real a, Real s) {
  using Ranges = GammaRanges<Real>;
  constexpr GammaExpansion<Real> kTable = gamma_expansion<Real>();
  const Real r = 1 / a;
  Real sum = 0;
  WARPDICE_UNROLL
  for (int order = Ranges::kOrders - 1; order >= 0; --order) {
    Real h = 0;
    WARPDICE_UNROLL
    for (int n = Ranges::kDegree; n >= 0; --n) {
      h = n > Ranges::kDegree - 2 * order ? 0 : fma(h, s, kTable.of[order][n]);
    }
    sum = (sum + h) * r;
  }
  return sum;
}

/// From the series of the lower incomplete gamma function, summed backwards as one fraction.
template <class Real>
WARPDICE_SHORT Real gamma_by_series(Real a, Real x, Real log_x) {
  constexpr int kTerms = GammaRanges<Real>::kSeriesTerms;
  Dual<Real> above{1, 0};
  Dual<Real> below{1, 0};
  WARPDICE_UNROLL
  for (int n = kTerms; n > 0; --n) {
    const Real factor = a + static_cast<Real>(n);
    below = {below.value * factor, fma(below.slope, factor, below.value)};
    above = {fma(above.value, x, below.value), fma(above.slope, x, below.slope)};
  }
  const Real shifted = a + static_cast<Real>(kTerms + 1);
  return fma(above.value, digamma(shifted) - log_x, -above.slope) / below.value / a;
}

/// From Legendre's continued fraction of the upper incomplete gamma function.
template <class Real>
WARPDICE_SHORT Real gamma_by_fraction(Real a, Real x, Real log_x) {
  constexpr int kTerms = GammaRanges<Real>::kFractionTerms;
  const Real excess = x - a;
  Dual<Real> above{excess + static_cast<Real>(2 * kTerms + 1), -1};
  Dual<Real> below{1, 0};
  WARPDICE_UNROLL
  for (int n = kTerms; n > 0; --n) {
    const auto count = static_cast<Real>(n);
    const Real term = excess + (2 * count - 1);
    const Real part = count * (a - count);
    const Dual<Real> next{fma(term, above.value, part * below.value),
                          fma(term, above.slope, fma(part, below.slope, fma(count, below.value, -above.value)))};
    below = above;
    above = next;
  }
  // digamma(a) = digamma(a + 10) less the sum of 1 / (a + k), which is the slope of a product over that product.
  Dual<Real> product{a, 1};
  WARPDICE_UNROLL
  for (int k = 1; k < 10; ++k) {
    product = {product.value * (a + static_cast<Real>(k)), fma(product.slope, a + static_cast<Real>(k), product.value)};
  }
  const Real mean_log = digamma(a + 10) - product.slope / product.value;
  const Real per_above = 1 / above.value;
  return (log_x - mean_log - above.slope * per_above + below.slope / below.value) * (below.value * per_above);
}

/// x may have underflowed where its logarithm has not.
template <class Real>
WARPDICE_SHORT Real log_gamma_slope(Real a, Real x, Real log_x) {
  using Ranges = GammaRanges<Real>;
  if (a >= Ranges::kMinAsymptotic) {
    const Real s = ln(maximum(x / a, detail::ScalarFormulas<Real>::kSmallestNormal));
    if (magnitude(s) <= 2) {
      return gamma_by_expansion(a, s);
    }
    if (a > Ranges::kMaxSummed) {
      return (log_x - ln(a)) / (x - a);
    }
  }
  return x <= a + 1 ? gamma_by_series(a, x, log_x) : gamma_by_fraction(a, x, log_x);
}

WARPDICE_LONG double wide_log_gamma_slope(double a, double x, double log_x) { return log_gamma_slope(a, x, log_x); }

template <class Real>
WARPDICE_SHORT Real log_of_quotient(Real x, Real scale, Real quotient) {
  return quotient > detail::ScalarFormulas<Real>::kSmallestNormal ? ln(quotient) : ln(x) - ln(scale);
}

/// The derivative of a gamma value by its shape. It is common enough to have a form in f32.
WARPDICE_SHORT double gamma_by_shape(double shape, double scale, double x, bool is_f32) {
  if (x == 0) {
    return 0;
  }
  if (is_f32) {
    const auto value = static_cast<float>(x);
    const float standard = value / static_cast<float>(scale);
    return x * log_gamma_slope(static_cast<float>(shape), standard,
                               log_of_quotient(value, static_cast<float>(scale), standard));
  }
  return x * wide_log_gamma_slope(shape, x / scale, log_of_quotient(x, scale, x / scale));
}

WARPDICE_SHORT double log_gamma_by_shape(double shape, double log_standard) {
  return wide_log_gamma_slope(shape, e_to(log_standard), log_standard);
}

}  // namespace warpdice::random::gradients
