// An exact distribution to judge samples by, and what rounding makes of it.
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

Moments from_cumulants(Wide first, Wide second, Wide third, Wide fourth);

struct ReferenceDistribution {
  std::function<Wide(Wide)> cdf;
  /// Empty for a distribution of integers.
  std::function<Wide(Wide)> density;
  /// Those that do not exist are NaN or infinite.
  Moments moments;
};

/// The probability that a true value, rounded to Real and flushed, is at most x.
template <class Real>
double rounded_cdf(const ReferenceDistribution& reference, Real x);

/// The least Real whose rounded_cdf is at least p.
template <class Real>
Real rounded_quantile(const ReferenceDistribution& reference, double p);

}  // namespace warpdice::statistics
