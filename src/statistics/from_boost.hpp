// A reference from any distribution of Boost.Math.
#pragma once

#include <boost/math/distributions/detail/derived_accessors.hpp>
#include <cmath>
#include <limits>

#include "statistics/reference.hpp"

namespace warpdice::statistics {

/// Boost throws for a moment that does not exist.
template <class Moment>
double moment_or_nan(const Moment& moment) try {
  return static_cast<double>(moment());
} catch (const std::exception&) {
  return std::numeric_limits<double>::quiet_NaN();
}

/// The distribution's value type is Wide.
template <class BoostDistribution>
ReferenceDistribution from_boost(const BoostDistribution& exact, bool is_integer = false) {
  const Wide low = support(exact).first;
  const Wide high = support(exact).second;
  ReferenceDistribution reference{
      .cdf = [=](Wide x) -> Wide { return x < low     ? 0
                                          : x >= high ? 1
                                                      : cdf(exact, is_integer ? std::floor(x) : x); },
      .density = {},
      .moments = {.mean = moment_or_nan([&] { return mean(exact); }),
                  .standard_deviation = moment_or_nan([&] { return standard_deviation(exact); }),
                  .skewness = moment_or_nan([&] { return skewness(exact); }),
                  .excess_kurtosis = moment_or_nan([&] { return kurtosis_excess(exact); })}};
  if (!is_integer) {
    reference.density = [=](Wide x) -> Wide { return x <= low || x >= high ? 0 : pdf(exact, x); };
  }
  return reference;
}

}  // namespace warpdice::statistics
