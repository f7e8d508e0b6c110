// How the logit of a beta value changes with the shapes a and b.
#pragma once

#include "random/gradients/maths.hpp"

namespace warpdice::random::gradients {

/// A number of (0, 1) and its complement, each with all its digits.
struct Shares {
  double x, y;
  double log_x, log_y;
};

WARPDICE_SHORT Shares shares_of(double x, double y) {
  const double smaller = minimum(x, y);
  const double of_smaller = ln(smaller);
  const double of_larger = ln_one_plus(-smaller);
  return x < y ? Shares{x, y, of_smaller, of_larger} : Shares{x, y, of_larger, of_smaller};
}

/// For the odds above / below * factor, which may be out of range.
WARPDICE_SHORT Shares shares_of_odds(double above, double below, double factor) {
  const double log_odds = ln(above) - ln(below) + ln(factor);
  if (magnitude(log_odds) > 600 || magnitude(ln(above) - ln(below)) > 600) {
    const double smaller = e_to(-magnitude(log_odds));
    const double log_larger = -ln_one_plus(smaller);
    return log_odds < 0 ? Shares{smaller / (1 + smaller), 1 / (1 + smaller), log_odds + log_larger, log_larger}
                        : Shares{1 / (1 + smaller), smaller / (1 + smaller), log_larger, log_larger - log_odds};
  }
  const double odds = above / below * factor;
  return shares_of(odds / (1 + odds), 1 / (1 + odds));
}

/// x^a y^b / (a B(a, b) I_x(a, b)), by the continued fraction of DiDonato and Morris (1992) and Steed's algorithm. It
/// converges quickly below the mean.
WARPDICE_SHORT Dual<double> beta_fraction(Dual<double> a, Dual<double> b, Shares at, double tolerance) {
  using D = Dual<double>;
  constexpr int kMaxTerms = 10000;
  const D distance = a * at.y - b * at.x + 1;
  D per_odd = reciprocal(a + 1);
  D sum = distance * per_odd;
  D ratio{-1, 0};
  D change{1, 0};
  for (int term = 1; term <= kMaxTerms; ++term) {
    const double m = term;
    const D shrinking = (b + -m) * at.x * per_odd * m;
    // The first numerator lacks the factor a, which keeps the fraction's digits where that is tiny.
    const D numerator = (term == 1 ? per_odd : (a + (m - 1)) * per_odd) * ((a + b + (m - 1)) * at.x * shrinking);
    per_odd = reciprocal(a + (2 * m + 1));
    const D denominator = shrinking + m + (a + m) * per_odd * (distance + m * (1 + at.y));
    const D product = numerator * ratio;
    ratio = reciprocal(term == 1 ? denominator : denominator + product);
    change = change * product * ratio * -1.0;
    sum = sum + change;
    const bool still_changes =
        magnitude(change.value) > tolerance * sum.value || magnitude(change.slope) > tolerance * magnitude(sum.slope);
    if (!still_changes) {
      break;
    }
  }
  return sum;
}

/// The first two terms of an expansion like gamma's, by the first shape.
WARPDICE_SHORT double large_logit_slope(double a, double b, Shares at) {
  const double mean = a / (a + b);
  const double excess = at.x * (b / a) - at.y;
  return (excess == 0 ? 1 : ln_one_plus(excess) / excess) / a * (1 + (1 + 2 * mean) / (6 * a));
}

WARPDICE_LONG double logit_slope(double a, double b, Shares at, bool by_a, bool is_f32) {
  // From here up the expansion is exact to 1e-10, and the fraction needs thousands of terms.
  const bool is_large = minimum(a, b) > (is_f32 ? 1e5 : 1e7);
  const bool mirrors = is_large ? !by_a : at.x * (b + 1) > at.y * (a + 1);
  if (mirrors) {
    at = {at.y, at.x, at.log_y, at.log_x};
    by_a = !by_a;
  }
  const double p = mirrors ? b : a;
  const double q = mirrors ? a : b;
  if (is_large) {
    return (mirrors ? -1 : 1) * large_logit_slope(p, q, at);
  }
  // Slopes are taken by the logarithm of the shape, so that they stay in range.
  const Dual<double> fraction = beta_fraction({p, by_a ? p : 0}, {q, by_a ? 0 : q}, at, is_f32 ? 1e-13 : 1e-17);
  const double of_power = by_a ? at.log_x + digamma_step(p + 1, q) - 1 / (p + q) : at.log_y + digamma_step(q, p);
  return (mirrors ? 1 : -1) * (of_power - fraction.slope / fraction.value / (by_a ? p : q)) / (p * fraction.value);
}

WARPDICE_SHORT double beta_by_shape(double a, double b, double x, bool by_a, bool is_f32) {
  return x == 0 || x == 1 ? 0 : x * (1 - x) * logit_slope(a, b, shares_of(x, 1 - x), by_a, is_f32);
}

}  // namespace warpdice::random::gradients
