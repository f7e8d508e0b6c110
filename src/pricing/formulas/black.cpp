// Black's formula (1976) and its inverse.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "pricing/checks.hpp"
#include "warpdice/pricing.hpp"

namespace warpdice::pricing {
namespace {

double normal_cdf(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }

double intrinsic_value(Right right, double forward, double strike) {
  return std::max(right == Right::call ? forward - strike : strike - forward, 0.0);
}

/// That of a call and a put alike: the price of the one that is out of the money.
double time_value(double forward, double strike, double deviation) {
  const auto [low, high] = std::minmax(forward, strike);
  if (low == 0 || deviation == 0) {
    return 0;
  }
  const double distance = std::log(low / high) / deviation;
  return std::max(low * normal_cdf(distance + deviation / 2) - high * normal_cdf(distance - deviation / 2), 0.0);
}

void check_terms(Right right, double forward, double strike, double maturity) {
  check_choice("right", right, Right::put);
  check_number("forward", forward, Sign::positive);
  check_number("strike", strike, Sign::not_negative);
  check_number("maturity", maturity, Sign::not_negative);
}

}  // namespace

double black_price(Right right, double forward, double strike, double maturity, double volatility) {
  check_terms(right, forward, strike, maturity);
  check_number("volatility", volatility, Sign::not_negative);
  return intrinsic_value(right, forward, strike) + time_value(forward, strike, volatility * std::sqrt(maturity));
}

double implied_volatility(Right right, double forward, double strike, double maturity, double price) {
  check_terms(right, forward, strike, maturity);
  const double wanted = price - intrinsic_value(right, forward, strike);
  if (maturity == 0 || std::isnan(wanted) || wanted <= 0 || wanted >= std::min(forward, strike)) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  // Newton's method is quicker, and fails far from the money. This halves the logarithm's range down to rounding.
  double low = 0x1p-60;
  double high = 0x1p7;
  for (int round = 0; round < 60; ++round) {
    const double middle = std::sqrt(low * high);
    (time_value(forward, strike, middle) < wanted ? low : high) = middle;
  }
  return high / std::sqrt(maturity);
}

}  // namespace warpdice::pricing
