// Exact distributions to judge samples by. They come from Boost.Math and share nothing with the samplers.
#pragma once

#include <functional>

namespace warpdice::statistics {

/// Wide enough for the point halfway between two doubles, and for the square of any.
using Wide = long double;

struct Moments {
  double mean = 0;
  double standard_deviation = 0;
  double skewness = 0;
  double excess_kurtosis = 0;
};

struct Law {
  std::function<Wide(Wide)> cdf;
  std::function<Wide(Wide)> density;
  Moments moments;
};

/// `largest` is the number just below `high` in the sample's type, which takes what would round to `high`.
Law uniform_law(double low, double high, double largest);
Law normal_law(double loc, double scale);
Law gamma_law(double shape, double scale);
Law log_gamma_law(double shape, double scale);

/// The chance that a true value, rounded to Real and flushed, is at most x.
template <class Real>
double rounded_cdf(const Law& law, Real x);

/// The least Real whose rounded_cdf is at least p.
template <class Real>
Real rounded_quantile(const Law& law, double p);

/// The chance of a chi-square statistic at least this large.
double chi_square_p_value(double statistic, int degrees_of_freedom);

}  // namespace warpdice::statistics
