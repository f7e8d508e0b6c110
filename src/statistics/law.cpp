#include "statistics/law.hpp"

#include <algorithm>
#include <bit>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/special_functions/polygamma.hpp>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <numeric>
#include <type_traits>

namespace warpdice::statistics {
namespace {

namespace policies = boost::math::policies;
constexpr policies::policy<policies::overflow_error<policies::ignore_error>> kPolicy;

/// Above this Boost's series grow too long, and Wilson and Hilferty's cube root is within 1e-11.
constexpr Wide kHugeShape = 1e9;

Wide standard_normal_cdf(Wide z) { return std::erfc(-z / std::numbers::sqrt2_v<Wide>) / 2; }

Wide standard_normal_density(Wide z) { return std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi_v<Wide>); }

Wide wilson_hilferty(Wide shape, Wide x) {
  return (std::expm1(std::log1p((x - shape) / shape) / 3) + 1 / (9 * shape)) * 3 * std::sqrt(shape);
}

/// So far from the mean that the tail is below 1e-40. Boost overflows or crawls out there.
bool is_remote(Wide shape, Wide x) { return std::abs(x - shape) > 20 * std::sqrt(shape) + 100; }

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

/// Below this logarithm e^-x is 1, the series has one term, and x itself may underflow.
constexpr Wide kVanishingLog = -100;

Wide vanishing_gamma_cdf(Wide shape, Wide log_x) { return std::exp(shape * log_x - std::lgamma(shape + 1)); }

Moments from_cumulants(Wide first, Wide second, Wide third, Wide fourth) {
  return {.mean = static_cast<double>(first),
          .standard_deviation = static_cast<double>(std::sqrt(second)),
          .skewness = static_cast<double>(third / (second * std::sqrt(second))),
          .excess_kurtosis = static_cast<double>(fourth / (second * second))};
}

/// The finite numbers of a type, numbered in their order.
template <class Real>
struct Ranks {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::int32_t, std::int64_t>;
  static constexpr Bits kHighest = std::bit_cast<Bits>(std::numeric_limits<Real>::max());
  static Real number(Bits rank) {
    return rank < 0 ? -std::bit_cast<Real>(static_cast<Bits>(-rank)) : std::bit_cast<Real>(rank);
  }
};

}  // namespace

Law uniform_law(double low, double high, double largest) {
  const Wide width = Wide{high} - low;
  return {.cdf = [=](Wide x) { return x > largest ? 1 : std::clamp<Wide>((x - low) / width, 0, 1); },
          .density = [=](Wide x) { return x >= low && x < high ? 1 / width : 0; },
          .moments = from_cumulants(low + width / 2, width * width / 12, 0, -std::pow(width, 4) / 120)};
}

Law normal_law(double loc, double scale) {
  return {.cdf = [=](Wide x) { return standard_normal_cdf((x - loc) / scale); },
          .density = [=](Wide x) { return standard_normal_density((x - loc) / scale) / scale; },
          .moments = {.mean = loc, .standard_deviation = scale}};
}

Law gamma_law(double shape, double scale) {
  const Wide a = shape;
  const Wide s = scale;
  return {.cdf = [=](Wide x) { return standard_gamma_cdf(a, x / s); },
          .density = [=](Wide x) { return standard_gamma_density(a, x / s) / s; },
          .moments = from_cumulants(a * s, a * s * s, 2 * a * std::pow(s, 3), 6 * a * std::pow(s, 4))};
}

Law log_gamma_law(double shape, double scale) {
  const Wide a = shape;
  const Wide shift = std::log(Wide{scale});
  const auto cdf = [=](Wide y) {
    return y - shift < kVanishingLog ? vanishing_gamma_cdf(a, y - shift) : standard_gamma_cdf(a, std::exp(y - shift));
  };
  const auto density = [=](Wide y) {
    const Wide x = std::exp(y - shift);
    return y - shift < kVanishingLog ? a * cdf(y) : std::isinf(x) ? 0 : x * standard_gamma_density(a, x);
  };
  const auto cumulant = [=](int order) { return boost::math::polygamma(order - 1, a, kPolicy); };
  return {.cdf = cdf,
          .density = density,
          .moments = from_cumulants(boost::math::digamma(a, kPolicy) + shift, cumulant(2), cumulant(3), cumulant(4))};
}

template <class Real>
double rounded_cdf(const Law& law, Real x) {
  using Limits = std::numeric_limits<Real>;
  if (std::abs(x) <= Limits::min()) {
    return static_cast<double>(law.cdf(x < 0 ? -Limits::min() : Limits::min()));
  }
  return static_cast<double>(law.cdf((Wide{x} + std::nextafter(x, Limits::max())) / 2));
}

template <class Real>
Real rounded_quantile(const Law& law, double p) {
  auto low = -Ranks<Real>::kHighest;
  auto high = Ranks<Real>::kHighest;
  while (low < high) {
    const auto middle = std::midpoint(low, high);
    if (rounded_cdf(law, Ranks<Real>::number(middle)) >= p) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return Ranks<Real>::number(low);
}

double chi_square_p_value(double statistic, int degrees_of_freedom) {
  return boost::math::gamma_q(degrees_of_freedom / 2.0, statistic / 2, kPolicy);
}

template double rounded_cdf(const Law&, float);
template double rounded_cdf(const Law&, double);
template float rounded_quantile(const Law&, double);
template double rounded_quantile(const Law&, double);

}  // namespace warpdice::statistics
