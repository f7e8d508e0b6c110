// A noncentral distribution is a mixture of central ones, whose shapes are raised by a Poisson count. So a value's
// derivative is the mean of theirs, over the counts that could have given that value.
#pragma once

#include "random/gradients/beta.hpp"
#include "random/gradients/gamma.hpp"
#include "random/gradients/quadrature.hpp"

namespace warpdice::random::gradients {

/// Given the value, count j + 1 is rate / (j + 1) * growth (base + j) / (shape + j) times as likely as count j. For
/// chi-square the base is 0, and `growth` stands alone.
struct Counts {
  double rate, shape, growth, base;

  [[nodiscard]] WARPDICE_FUNCTION double ratio(double j) const {
    return rate / (j + 1) * ((base > 0 ? growth * (base + j) : growth) / (shape + j));
  }
  /// Minus the derivative of the ratio's logarithm.
  [[nodiscard]] WARPDICE_FUNCTION double curvature(double j) const {
    return 1 / (j + 1) + 1 / (shape + j) - (base > 0 ? 1 / (base + j) : 0);
  }
};

/// ln(Gamma(x + step) / Gamma(x)) - step ln(x), for large arguments.
WARPDICE_LONG double log_gamma_bend(double x, double step) {
  const auto stirling = [](double y) {
    const double square = 1 / y / y;
    return fma(fma(fma(-1.0 / 1680, square, 1.0 / 1260), square, -1.0 / 360), square, 1.0 / 12) / y;
  };
  const double rest = ln_one_plus_less(step / x);
  return x * rest + (step - 0.5) * (rest + step / x) + stirling(x + step) - stirling(x);
}

/// Where there are many counts, their weights are smooth, and a few points about the mode serve.
template <class Term>
WARPDICE_SHORT double mean_over_many(Counts counts, const Term& term) {
  double mode = counts.rate;
  for (int step = 0; step < 8; ++step) {
    mode *= e_to(ln(counts.ratio(mode)) / (mode * counts.curvature(mode)));
  }
  const double spacing = 0.75 / sqrt(counts.curvature(mode));
  double total = 0;
  double sum = 0;
  for (int point = -14; point <= 16; ++point) {
    if (const double offset = point * spacing; mode + offset > 8) {
      const double weight = e_to((counts.base > 0 ? log_gamma_bend(mode + counts.base, offset) : 0) -
                                 log_gamma_bend(mode + 1, offset) - log_gamma_bend(mode + counts.shape, offset));
      total += weight;
      sum = fma(weight, term(counts.shape + (mode + offset)), sum);
    }
  }
  return sum / total;
}

/// term(shape) is the central distribution's.
template <class Term>
WARPDICE_SHORT double mean_over(Counts counts, const Term& term) {
  if (counts.rate >= 128) {
    return mean_over_many(counts, term);
  }
  constexpr int kMaxCount = 1000;
  constexpr double kNegligible = 1e-17;
  // A tiny shape makes the first ratio huge.
  const double first = 1 / (1 + counts.ratio(0));
  double total = 0;
  int end = 0;
  double weight = first;
  while (end < kMaxCount && weight > kNegligible * total) {
    total += weight;
    weight *= counts.ratio(end++);
  }
  double sum = 0;
  weight = first / total;
  for (int j = 0; j < end; ++j) {
    // The first term grows as its weight shrinks.
    if (j == 0 || weight > kNegligible) {
      sum = fma(weight, term(counts.shape + j), sum);
    }
    weight *= counts.ratio(j);
  }
  return sum;
}

WARPDICE_SHORT double noncentral_chisquare_by(bool by_df, double df, double nonc, double x) {
  const double log_half = ln(x) - F64::kLn2High;
  return x == 0 ? 0 : x / 2 * mean_over({nonc / 2, df / 2, x / 2, 0}, [&](double shape) {
                        return by_df ? wide_log_gamma_slope(shape, x / 2, log_half) : 1 / shape;
                      });
}

/// The derivative of ln(x) by half the degrees of freedom, where the numerator's shape is raised from a to `shape`.
WARPDICE_SHORT double central_f_slope(bool by_a, double a, double shape, double b, double x, Shares at, bool is_f32) {
  // With many degrees, the beta value's slope nearly cancels that of the scale. The bounds keep all terms in range.
  if (!is_f32 && (by_a ? shape : b) >= 100 && minimum(shape, b) > 1e-100 && maximum(shape, b) < 1e100) {
    const double u = ln(x) + (ln(a) - ln(shape));
    // The reciprocal is an F value too, with the degrees exchanged.
    const LogF density = by_a ? LogF{b, shape} : LogF{shape, b};
    if (const double own = by_a ? -u : u;
        own < 300 && log_f_at(density, maximum(own, start_of_tail(density))).log_density > -200) {
      return by_a ? -log_f_slope(density, own) - (shape - a) / shape / a : log_f_slope(density, own);
    }
  }
  return logit_slope(shape, b, at, by_a, is_f32) + (by_a ? -1 / a : 1 / b);
}

/// `parameter` counts dfnum, dfden and nonc. The value times dfnum / dfden is the odds of a beta value.
WARPDICE_LONG double f_by(int parameter, double dfnum, double dfden, double nonc, double x, bool is_f32) {
  if (x == 0) {
    return 0;
  }
  const Shares at = shares_of_odds(dfnum, dfden, x);
  return x / 2 * mean_over({nonc / 2, dfnum / 2, at.x, dfnum / 2 + dfden / 2}, [&](double shape) {
           return parameter == 2 ? 1 / shape
                                 : central_f_slope(parameter == 0, dfnum / 2, shape, dfden / 2, x, at, is_f32);
         });
}

}  // namespace warpdice::random::gradients
