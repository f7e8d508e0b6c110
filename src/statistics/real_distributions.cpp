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

/// From the means of the first four powers of (x - origin) / unit.
Moments from_raw_moments(const std::function<Wide(int)>& raw, Wide origin, Wide unit) {
  const Wide m = raw(1);
  const Wide second = raw(2) - m * m;
  Moments moments =
      from_cumulants(origin + m * unit, second, raw(3) - 3 * m * second - m * m * m,
                     raw(4) - 4 * m * raw(3) + 6 * m * m * second + 3 * std::pow(m, 4) - 3 * second * second);
  moments.standard_deviation = static_cast<double>(std::sqrt(second) * unit);
  return moments;
}

}  // namespace

ReferenceDistribution uniform_distribution(double low, double high, bool single_precision) {
  const double largest =
      single_precision ? std::nextafter(static_cast<float>(high), static_cast<float>(low)) : std::nextafter(high, low);
  const Wide width = Wide{high} - low;
  return {.cdf = [=](Wide x) { return x > largest ? 1 : std::clamp<Wide>((x - low) / width, 0, 1); },
          .density = [=](Wide x) { return x >= low && x < high ? 1 / width : 0; },
          .moments = from_cumulants(low + width / 2, width * width / 12, 0, -std::pow(width, 4) / 120)};
}

ReferenceDistribution normal_distribution(double loc, double scale) {
  return {.cdf = [=](Wide x) { return standard_normal_cdf((x - loc) / scale); },
          .density = [=](Wide x) { return standard_normal_density((x - loc) / scale) / scale; },
          .moments = {.mean = loc, .standard_deviation = scale}};
}

ReferenceDistribution gamma_distribution(double shape, double scale) {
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
  return {.cdf = [=](Wide x) { return std::atan2(Wide{scale}, loc - x) / kPi; },
          .density = [=](Wide x) { return 1 / (kPi * scale * (1 + std::pow((x - loc) / scale, 2))); },
          .moments = {kUndefined, kUndefined, kUndefined, kUndefined}};
}

ReferenceDistribution laplace_distribution(double loc, double scale) {
  const auto tail = [=](Wide x) { return std::exp(-std::abs(x - loc) / scale) / 2; };
  return {
      .cdf = [=](Wide x) { return x < loc ? tail(x) : 1 - tail(x); },
      .density = [=](Wide x) { return tail(x) / scale; },
      .moments = {.mean = loc, .standard_deviation = std::numbers::sqrt2 * scale, .skewness = 0, .excess_kurtosis = 3}};
}

ReferenceDistribution lognormal_distribution(double mean, double sigma) {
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

ReferenceDistribution weibull_distribution(double a, double scale) {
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

}  // namespace warpdice::statistics
