// The noncentral distributions, as Poisson mixtures of central ones.
#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "statistics/distributions.hpp"
#include "statistics/special.hpp"

namespace warpdice::statistics {
namespace {

/// The mean of a function of the numerator's gamma shape, which is df / 2 plus a Poisson value.
class Mixture {
 public:
  Mixture(double df, double nonc) {
    const Wide mean = nonc / Wide{2};
    const Wide deviation = std::sqrt(mean);
    // The terms are so smooth that a sum of every few is within 1e-15 of the whole.
    const Wide step = std::max<Wide>(std::floor(deviation / 2), 1);
    const Wide first = std::max<Wide>(std::floor(mean - 9 * deviation), 0);
    Wide total = 0;
    for (int k = 0; k * step <= 18 * deviation + 20; ++k) {
      const Wide count = first + k * step;
      const Wide weight = mean > 0 ? standard_gamma_density(count + 1, mean) : static_cast<Wide>(k == 0);
      total += weight;
      if (weight > 1e-18 * total) {
        terms_.push_back({df / Wide{2} + count, weight});
      }
    }
    for (Term& term : terms_) {
      term.weight /= total;
    }
  }

  template <class Function>
  [[nodiscard]] Wide mean_of(const Function& function) const {
    Wide sum = 0;
    for (const Term& term : terms_) {
      sum += term.weight * function(term.shape);
    }
    return sum;
  }

 private:
  struct Term {
    Wide shape, weight;
  };
  std::vector<Term> terms_;
};

/// From the raw moments of the numerator and of 1 over the denominator. They cancel if the values are all close to 1.
Moments f_moments(const Mixture& mixture, Wide a, Wide b) {
  constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();
  const auto raw = [&](int order) {
    return mixture.mean_of([&](Wide shape) {
      Wide moment = 1;
      for (int k = 0; k < order; ++k) {
        moment *= b > k + 1 ? (shape + k) / a * b / (b - k - 1) : Wide{kUndefined};
      }
      return moment;
    });
  };
  Moments moments = from_raw_moments(raw, 0, 1);
  const double spread = moments.standard_deviation / moments.mean;
  moments.excess_kurtosis = spread > 1e-3 ? moments.excess_kurtosis : kUndefined;
  moments.skewness = spread > 1e-4 ? moments.skewness : kUndefined;
  moments.standard_deviation = spread > 1e-7 ? moments.standard_deviation : kUndefined;
  return moments;
}

}  // namespace

ReferenceDistribution noncentral_chisquare_distribution(double df, double nonc) {
  const Mixture mixture(df, nonc);
  const Wide shift = nonc;
  return {
      .cdf = [=](Wide x) { return mixture.mean_of([&](Wide shape) { return standard_gamma_cdf(shape, x / 2); }); },
      .density =
          [=](Wide x) { return mixture.mean_of([&](Wide shape) { return standard_gamma_density(shape, x / 2) / 2; }); },
      .moments = from_cumulants(df + shift, 2 * (df + 2 * shift), 8 * (df + 3 * shift), 48 * (df + 4 * shift))};
}

ReferenceDistribution f_distribution(double dfnum, double dfden, double nonc) {
  const Mixture mixture(dfnum, nonc);
  const Wide a = dfnum / Wide{2};
  const Wide b = dfden / Wide{2};
  // Of the beta variable and its complement, the smaller has the digits.
  const auto cdf = [=](Wide x) -> Wide {
    return x <= 0 ? 0 : mixture.mean_of([&](Wide shape) {
      return a * x < b ? beta_cdf(shape, b, a * x / (a * x + b)) : 1 - beta_cdf(b, shape, b / (a * x + b));
    });
  };
  const auto density = [=](Wide x) -> Wide {
    const Wide sum = a * x + b;
    return x <= 0 ? 0 : a * b / (sum * sum) * mixture.mean_of([&](Wide shape) {
      return a * x < b ? beta_density(shape, b, a * x / sum) : beta_density(b, shape, b / sum);
    });
  };
  return {.cdf = cdf, .density = density, .moments = f_moments(mixture, a, b)};
}

}  // namespace warpdice::statistics
