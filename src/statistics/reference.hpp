// An exact distribution to judge samples by, and what rounding makes of it.
#pragma once

#include <cstdint>
#include <functional>
#include <map>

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

/// From the means of the first four powers of (x - origin) / unit.
Moments from_raw_moments(const std::function<Wide(int)>& raw, Wide origin, Wide unit);

struct ReferenceDistribution {
  std::function<Wide(Wide)> cdf;
  /// Empty for a distribution of integers.
  std::function<Wide(Wide)> density;
  /// Those that do not exist are NaN or infinite.
  Moments moments;
  /// The spacing of the values, if they lie on a grid that is coarser than their type.
  Wide resolution = 0;
};

/// The probability that a true value, rounded to Real and flushed, is at most x.
template <class Real>
double rounded_cdf(const ReferenceDistribution& reference, Real x);

/// The least Real whose rounded_cdf is at least p.
template <class Real>
Real rounded_quantile(const ReferenceDistribution& reference, double p);

/// Many quantiles of one distribution. Their searches share the values of the CDF, which may be slow.
template <class Real>
class Quantiles {
 public:
  explicit Quantiles(const ReferenceDistribution& reference) : reference_(reference) {}

  /// A number whose rounded_cdf is within the tolerance of p, or else rounded_quantile.
  Real near(double p, double tolerance);

 private:
  const ReferenceDistribution& reference_;
  std::map<std::int64_t, double> cdf_of_rank_;
};

}  // namespace warpdice::statistics
