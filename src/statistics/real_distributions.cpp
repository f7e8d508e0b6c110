#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "statistics/distributions.hpp"
#include "statistics/special.hpp"

namespace warpdice::statistics {
namespace {

constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinite = std::numeric_limits<double>::infinity();
constexpr Wide kPi = std::numbers::pi_v<Wide>;

/// Below this logarithm e^-x is 1, the series has one term, and x itself may underflow.
constexpr Wide kVanishingLog = -100;

Wide vanishing_gamma_cdf(Wide shape, Wide log_x) { return std::exp(shape * log_x - std::lgamma(shape + 1)); }

}  // namespace

ReferenceDistribution uniform_distribution(double low, double high, bool single_precision) {
  if (low == high) {
    return constant_distribution(low);
  }
  const double largest =
      single_precision ? std::nextafter(static_cast<float>(high), static_cast<float>(low)) : std::nextafter(high, low);
  const Wide width = Wide{high} - low;
  return {.cdf = [=](Wide x) { return x > largest ? 1 : std::clamp<Wide>((x - low) / width, 0, 1); },
          .density = [=](Wide x) { return x >= low && x < high ? 1 / width : 0; },
          .moments = from_cumulants(low + width / 2, width * width / 12, 0, -std::pow(width, 4) / 120),
          .resolution = width * (single_precision ? 0x1p-24L : 0x1p-53L)};
}

ReferenceDistribution normal_distribution(double loc, double scale) {
  if (scale == 0) {
    return constant_distribution(loc);
  }
  return {.cdf = [=](Wide x) { return standard_normal_cdf((x - loc) / scale); },
          .density = [=](Wide x) { return standard_normal_density((x - loc) / scale) / scale; },
          .moments = {.mean = loc, .standard_deviation = scale}};
}

ReferenceDistribution gamma_distribution(double shape, double scale) {
  if (shape == 0 || scale == 0) {
    return constant_distribution(0);
  }
  const Wide a = shape;
  const Wide s = scale;
  return {.cdf = [=](Wide x) { return standard_gamma_cdf(a, x / s); },
          .density = [=](Wide x) { return standard_gamma_density(a, x / s) / s; },
          .moments = from_cumulants(a * s, a * s * s, 2 * a * std::pow(s, 3), 6 * a * std::pow(s, 4))};
}

ReferenceDistribution log_gamma_distribution(double shape, double scale) {
  const Wide a = shape;
  const Wide shift = std::log(Wide{scale});
  const auto cdf = [=](Wide y) {
    return y - shift < kVanishingLog ? vanishing_gamma_cdf(a, y - shift) : standard_gamma_cdf(a, std::exp(y - shift));
  };
  const auto density = [=](Wide y) {
    const Wide x = std::exp(y - shift);
    return y - shift < kVanishingLog ? a * cdf(y) : std::isinf(x) ? 0 : x * standard_gamma_density(a, x);
  };
  const auto cumulant = [=](int order) { return polygamma(order - 1, a); };
  return {.cdf = cdf,
          .density = density,
          .moments = from_cumulants(cumulant(1) + shift, cumulant(2), cumulant(3), cumulant(4))};
}

ReferenceDistribution beta_distribution(double a, double b) {
  return {.cdf = [=](Wide x) { return beta_cdf(a, b, x); },
          .density = [=](Wide x) { return beta_density(a, b, x); },
          .moments = beta_moments(a, b)};
}

ReferenceDistribution cauchy_distribution(double loc, double scale) {
  if (scale == 0) {
    return constant_distribution(loc);
  }
  return {.cdf = [=](Wide x) { return std::atan2(Wide{scale}, loc - x) / kPi; },
          .density = [=](Wide x) { return 1 / (kPi * scale * (1 + std::pow((x - loc) / scale, 2))); },
          .moments = {kUndefined, kUndefined, kUndefined, kUndefined}};
}

ReferenceDistribution laplace_distribution(double loc, double scale) {
  if (scale == 0) {
    return constant_distribution(loc);
  }
  const auto tail = [=](Wide x) { return std::exp(-std::abs(x - loc) / scale) / 2; };
  return {
      .cdf = [=](Wide x) { return x < loc ? tail(x) : 1 - tail(x); },
      .density = [=](Wide x) { return tail(x) / scale; },
      .moments = {.mean = loc, .standard_deviation = std::numbers::sqrt2 * scale, .skewness = 0, .excess_kurtosis = 3}};
}

ReferenceDistribution lognormal_distribution(double mean, double sigma) {
  if (sigma == 0) {
    return constant_distribution(std::exp(mean));
  }
  const auto score = [=](Wide x) { return (std::log(x) - mean) / sigma; };
  const Wide excess = std::expm1(Wide{sigma} * sigma);
  const Wide centre = std::exp(mean + Wide{sigma} * sigma / 2);
  return {.cdf = [=](Wide x) { return x <= 0 ? 0 : standard_normal_cdf(score(x)); },
          .density = [=](Wide x) { return x <= 0 ? 0 : standard_normal_density(score(x)) / (x * sigma); },
          .moments = {.mean = static_cast<double>(centre),
                      .standard_deviation = static_cast<double>(centre * std::sqrt(excess)),
                      .skewness = static_cast<double>((excess + 3) * std::sqrt(excess)),
                      .excess_kurtosis = static_cast<double>(excess * (16 + excess * (15 + excess * (6 + excess))))}};
}

ReferenceDistribution standard_t_distribution(double df) {
  const Wide half = Wide{df} / 2;
  const auto beyond = [=](Wide square) {
    return square < df ? 1 - beta_cdf(0.5L, half, square / (square + df)) : beta_cdf(half, 0.5L, df / (square + df));
  };
  const Wide peak = df > 1e9 ? standard_normal_density(0)
                             : std::exp(std::lgamma(half + 0.5L) - std::lgamma(half)) / std::sqrt(df * kPi);
  return {.cdf = [=](Wide x) { return x < 0 ? beyond(x * x) / 2 : 1 - beyond(x * x) / 2; },
          .density = [=](Wide x) { return peak * std::exp(-(half + 0.5L) * std::log1p(x * x / df)); },
          .moments = {.mean = df > 1 ? 0 : kUndefined,
                      .standard_deviation = df > 2 ? std::sqrt(df / (df - 2)) : kInfinite,
                      .skewness = df > 3 ? 0 : kUndefined,
                      .excess_kurtosis = df > 4 ? 6 / (df - 4) : kInfinite}};
}

ReferenceDistribution truncated_normal_distribution(double loc, double scale, double low, double high) {
  // Integrated from the mode, where nothing underflows however far out that is.
  const Wide mode = std::clamp(loc, low, high);
  const Wide slope = (mode - loc) / scale;
  const Wide reach = 100 / (std::abs(slope) + 8);
  const auto score = [=](Wide x) { return std::clamp((x - mode) / scale, -reach, reach); };
  const auto height = [=](Wide t) { return std::exp(-t * (slope + t / 2)); };
  const Wide from = score(low);
  const Wide to = score(high);
  const Wide total = integral(height, from, to);
  const auto raw = [=](int power) {
    return integral([=](Wide t) { return std::pow(t, power) * height(t); }, from, to) / total;
  };
  return {.cdf = [=](Wide x) { return integral(height, from, std::clamp(score(x), from, to)) / total; },
          .density = [=](Wide x) { return x < low || x > high ? 0 : height(score(x)) / (total * scale); },
          .moments = from_raw_moments(raw, mode, scale)};
}

ReferenceDistribution weibull_distribution(double a, Wide scale) {
  if (a == 0 || scale == 0) {
    return constant_distribution(0);
  }
  const auto power = [=](Wide x) { return std::pow(x / scale, Wide{a}); };
  // At large shapes the raw moments cancel, and the distribution is Gumbel's.
  const Moments moments =
      a > 2000 ? from_cumulants(scale * std::tgamma(1 + 1 / Wide{a}), polygamma(1, 1) * std::pow(scale / Wide{a}, 2),
                                polygamma(2, 1) * std::pow(scale / Wide{a}, 3),
                                polygamma(3, 1) * std::pow(scale / Wide{a}, 4))
               : from_raw_moments([=](int order) { return std::tgamma(1 + order / Wide{a}); }, 0, scale);
  return {.cdf = [=](Wide x) { return x <= 0 ? 0 : -std::expm1(-power(x)); },
          .density = [=](Wide x) { return x <= 0 ? 0 : a / x * std::exp(a * std::log(x / scale) - power(x)); },
          .moments = moments};
}

ReferenceDistribution logistic_distribution(double loc, double scale) {
  if (scale == 0) {
    return constant_distribution(loc);
  }
  return {.cdf = [=](Wide x) { return 1 / (1 + std::exp((loc - x) / scale)); },
          .density = [=](Wide x) { return 1 / (4 * std::pow(std::cosh((x - loc) / scale / 2), 2) * scale); },
          .moments = {.mean = loc,
                      .standard_deviation = std::numbers::pi / std::numbers::sqrt3 * scale,
                      .skewness = 0,
                      .excess_kurtosis = 1.2}};
}

ReferenceDistribution pareto_distribution(double a) {
  const auto raw = [=](int order) {
    Wide moment = 1;
    for (int k = 1; k <= order; ++k) {
      moment *= a > k ? k / (Wide{a} - k) : Wide{kUndefined};
    }
    return moment;
  };
  return {.cdf = [=](Wide x) { return x <= 0 ? 0 : -std::expm1(-a * std::log1p(x)); },
          .density = [=](Wide x) { return x < 0 ? 0 : a * std::exp(-(a + Wide{1}) * std::log1p(x)); },
          .moments = from_raw_moments(raw, 0, 1)};
}

ReferenceDistribution triangular_distribution(double left, double mode, double right) {
  const Wide width = Wide{right} - left;
  const Wide rise = Wide{mode} - left;
  const Wide fall = Wide{right} - mode;
  const auto density = [=](Wide x) -> Wide {
    return x <= left || x >= right ? 0 : 2 / width * (x < mode ? (x - left) / rise : (right - x) / fall);
  };
  const auto cdf = [=](Wide x) -> Wide {
    if (x <= left || x >= right) {
      return x <= left ? 0 : 1;
    }
    return x < mode ? density(x) * (x - left) / 2 : 1 - density(x) * (right - x) / 2;
  };
  const auto raw = [=](int order) {
    return 2 * (std::pow(fall / width, order + 1) - std::pow(-rise / width, order + 1)) / ((order + 1) * (order + 2));
  };
  return {.cdf = cdf, .density = density, .moments = from_raw_moments(raw, mode, width)};
}

ReferenceDistribution wald_distribution(double mean, double scale) {
  const auto score = [=](Wide x, Wide centre) { return std::sqrt(scale / x) * (x - centre) / mean; };
  // The normal tail over its density. The textbook's factor e^(2 scale / mean) would overflow.
  const auto mills_ratio = [](Wide z) {
    const Wide r = 1 / (z * z);
    return z < 100 ? standard_normal_cdf(-z) / standard_normal_density(z) : (1 - r * (1 - 3 * r * (1 - 5 * r))) / z;
  };
  const auto cdf = [=](Wide x) -> Wide {
    return x <= 0 ? 0
                  : standard_normal_cdf(score(x, mean)) +
                        standard_normal_density(score(x, mean)) * mills_ratio(score(x, -mean));
  };
  const Wide ratio = Wide{mean} / scale;
  return {.cdf = cdf,
          .density =
              [=](Wide x) { return x <= 0 ? 0 : std::sqrt(scale / x) / x * standard_normal_density(score(x, mean)); },
          .moments = from_cumulants(mean, ratio * mean * mean, 3 * ratio * ratio * std::pow(Wide{mean}, 3),
                                    15 * std::pow(ratio, 3) * std::pow(Wide{mean}, 4))};
}

ReferenceDistribution vonmises_distribution(double mu, double kappa) {
  const Wide mode = std::atan2(std::sin(Wide{mu}), std::cos(Wide{mu}));
  const Wide reach = std::min(kPi, 15 / std::sqrt(Wide{kappa}));
  const auto height = [=](Wide t) { return std::exp(-2 * Wide{kappa} * std::pow(std::sin(t / 2), 2)); };
  // Of (angle - mode)^power, for the angles from -pi to x. Those that wrapped round are a turn from the mode.
  const auto moment_up_to = [=](Wide x, int power) {
    Wide sum = 0;
    for (const Wide turn : {-2 * kPi, Wide{0}, 2 * kPi}) {
      const Wide from = std::max(-kPi - mode - turn, -reach);
      const Wide to = std::min(x - mode - turn, reach);
      sum += from < to ? integral([=](Wide t) { return std::pow(t + turn, power) * height(t); }, from, to) : 0;
    }
    return sum;
  };
  const Wide total = moment_up_to(kPi, 0);
  return {.cdf = [=](Wide x) { return x >= kPi ? 1 : moment_up_to(x, 0) / total; },
          .density = [=](Wide x) { return std::abs(x) > kPi ? 0 : height(x - mode) / total; },
          .moments = from_raw_moments([=](int power) { return moment_up_to(kPi, power) / total; }, mode, 1)};
}

}  // namespace warpdice::statistics
