#include "statistics/special.hpp"

#include <algorithm>
#include <boost/math/quadrature/gauss.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/special_functions/polygamma.hpp>
#include <cmath>
#include <numbers>

namespace warpdice::statistics {
namespace {

namespace policies = boost::math::policies;
constexpr policies::policy<policies::overflow_error<policies::ignore_error>> kPolicy;

/// Above this Boost's series grow too long, and Wilson and Hilferty's cube root is within 1e-11.
constexpr Wide kHugeShape = 1e9;

Wide wilson_hilferty(Wide shape, Wide x) {
  return (std::expm1(std::log1p((x - shape) / shape) / 3) + 1 / (9 * shape)) * 3 * std::sqrt(shape);
}

/// So far from the mean that the tail is below 1e-40. Boost overflows or crawls out there.
bool is_remote(Wide shape, Wide x) { return std::abs(x - shape) > 20 * std::sqrt(shape) + 100; }

/// With both shapes above this Boost crawls, and Edgeworth's series is within 1e-10.
constexpr Wide kHugeBetaShapes = 1e7;

Wide beta_score(Wide a, Wide b, Wide x) { return (x - a / (a + b)) * (a + b) * std::sqrt((a + b + 1) / (a * b)); }

/// Whether b is so much the larger that -b ln(1 - x) is gamma within 1e-11.
bool is_nearly_gamma(Wide a, Wide b) { return b > 1e6 * (a + 1) * std::sqrt(a + 1); }

Wide gamma_variable(Wide a, Wide b, Wide x) { return -(b + (a - 1) / 2) * std::log1p(-x); }

}  // namespace

Wide standard_normal_cdf(Wide z) { return std::erfc(-z / std::numbers::sqrt2_v<Wide>) / 2; }

Wide standard_normal_density(Wide z) { return std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi_v<Wide>); }

Wide standard_gamma_cdf(Wide shape, Wide x) {
  if (x <= 0 || is_remote(shape, x)) {
    return x < shape ? 0 : 1;
  }
  return shape > kHugeShape ? standard_normal_cdf(wilson_hilferty(shape, x)) : boost::math::gamma_p(shape, x, kPolicy);
}

Wide standard_gamma_density(Wide shape, Wide x) {
  if (x <= 0 || is_remote(shape, x)) {
    return 0;
  }
  if (shape > kHugeShape) {
    return standard_normal_density(wilson_hilferty(shape, x)) * std::cbrt(x / shape) * std::sqrt(shape) / x;
  }
  return boost::math::gamma_p_derivative(shape, x, kPolicy);
}

Moments beta_moments(Wide a, Wide b) {
  const Wide sum = a + b;
  const Wide spread = (a / sum) * (b / sum);
  const Wide tilt = (b - a) / sum;
  return {.mean = static_cast<double>(a / sum),
          .standard_deviation = static_cast<double>(std::sqrt(spread / (sum + 1))),
          .skewness = static_cast<double>(2 * tilt * std::sqrt((sum + 1) / spread) / (sum + 2)),
          .excess_kurtosis = static_cast<double>(6 * (tilt * tilt * (sum + 1) / (spread * (sum + 2)) - 1) / (sum + 3))};
}

Wide beta_cdf(Wide a, Wide b, Wide x) {
  if (x <= 0 || x >= 1) {
    return x <= 0 ? 0 : 1;
  }
  if (std::min(a, b) > kHugeBetaShapes) {
    const Moments moments = beta_moments(a, b);
    const Wide z = std::clamp<Wide>(beta_score(a, b, x), -40, 40);
    const Wide square = z * z;
    const Wide terms = moments.skewness / 6 * (square - 1) + moments.excess_kurtosis / 24 * z * (square - 3) +
                       moments.skewness * moments.skewness / 72 * z * (square * (square - 10) + 15);
    return std::clamp<Wide>(standard_normal_cdf(z) - standard_normal_density(z) * terms, 0, 1);
  }
  if (is_nearly_gamma(a, b)) {
    return standard_gamma_cdf(a, gamma_variable(a, b, x));
  }
  if (is_nearly_gamma(b, a)) {
    return 1 - standard_gamma_cdf(b, -(a + (b - 1) / 2) * std::log(x));
  }
  return boost::math::ibeta(a, b, x, kPolicy);
}

Wide beta_density(Wide a, Wide b, Wide x) {
  if (x <= 0 || x >= 1) {
    return 0;
  }
  if (std::min(a, b) > kHugeBetaShapes) {
    return standard_normal_density(beta_score(a, b, x)) / beta_moments(a, b).standard_deviation;
  }
  return is_nearly_gamma(a, b) ? standard_gamma_density(a, gamma_variable(a, b, x)) * b / (1 - x)
                               : boost::math::ibeta_derivative(a, b, x, kPolicy);
}

Wide polygamma(int order, Wide x) { return boost::math::polygamma(order, x, kPolicy); }

Wide integral(const std::function<Wide(Wide)>& function, Wide from, Wide to) {
  constexpr int kPanels = 6;
  Wide sum = 0;
  for (int panel = 0; panel < kPanels; ++panel) {
    const Wide start = from + (to - from) * panel / kPanels;
    sum += boost::math::quadrature::gauss<Wide, 20>::integrate(function, start, start + (to - from) / kPanels);
  }
  return sum;
}

double chi_square_p_value(double statistic, int degrees_of_freedom) {
  return static_cast<double>(boost::math::gamma_q(degrees_of_freedom / Wide{2}, Wide{statistic} / 2, kPolicy));
}

}  // namespace warpdice::statistics
