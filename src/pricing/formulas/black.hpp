// The parts of Black's formula (1976) that the other formulas build on. A deviation is volatility * sqrt(maturity).
#pragma once

#include <cmath>
#include <numbers>

#include "warpdice/pricing/contracts.hpp"

namespace warpdice::pricing::formulas {

inline constexpr double kDensityAtZero = std::numbers::inv_sqrtpi / std::numbers::sqrt2;

inline double normal_density(double x) { return kDensityAtZero * std::exp(-x * x / 2); }
inline double normal_cdf(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }

/// Mills's ratio normal_cdf(-x) / normal_density(x), for x above -30. It is accurate where both underflow.
double mills_ratio(double x);

/// 1 for a call, and -1 for a put.
inline double sign_of(Right right) { return right == Right::call ? 1 : -1; }

/// The value of an option beyond its intrinsic value, which is the same for a call and a put. No argument is negative.
double time_value(double forward, double strike, double deviation);

/// The mean of max(X - strike, 0), where X / forward is lognormal. The forward and the strike may have any sign.
double signed_call(double forward, double strike, double deviation);

/// The deviation that gives this time value, or NaN if no positive one does.
double implied_deviation(double forward, double strike, double value);

/// The derivative of the time value by the deviation. All arguments are positive.
inline double deviation_vega(double forward, double strike, double deviation) {
  return forward * normal_density(std::log(forward / strike) / deviation + deviation / 2);
}

}  // namespace warpdice::pricing::formulas
