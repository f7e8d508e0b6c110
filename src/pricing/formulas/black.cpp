// Black's formula and its inverse. Both work with the time value as a share of the lesser of the forward and the
// strike, and write it with Mills's ratios to avoid cancellation, as in Jäckel's "Let's be rational" (2015).
#include "pricing/formulas/black.hpp"

#include <algorithm>
#include <limits>

namespace warpdice::pricing::formulas {
namespace {

/// The absolute value of log(forward / strike).
double distance_between(double low, double high) {
  const double excess = (high - low) / low;
  return std::isfinite(excess) ? std::log1p(excess) : std::log(high) - std::log(low);
}

/// The share, divided by normal_density(d1). That density is the share's derivative by the deviation.
double share_over_vega(double distance, double deviation) {
  const double centre = distance / deviation;
  const double half = deviation / 2;
  if (half >= 0.25 || distance >= 1) {
    return mills_ratio(centre - half) - mills_ratio(centre + half);
  }
  // The two ratios are close, so this sums the odd terms of their Taylor series, which have a recurrence.
  double even = mills_ratio(centre);
  double odd = half * (1 - centre * even);
  double sum = odd;
#pragma GCC unroll 8
  for (int order = 2; order <= 16; order += 2) {
    even = (half * half * even - distance / 2 * odd) * (1.0 / order);
    odd = (half * half * odd - distance / 2 * even) * (1.0 / (order + 1));
    sum += odd;
  }
  return 2 * sum;
}

/// The same for 1 - share.
double complement_over_vega(double distance, double deviation) {
  const double centre = distance / deviation;
  return mills_ratio(deviation / 2 - centre) + mills_ratio(deviation / 2 + centre);
}

/// The lower bound of Choi, Huh and Su (2025), with Winitzki's approximation to the normal quantile.
double first_deviation(double distance, double share, double complement) {
  const double spread = std::expm1(distance);
  const double near = share / (2 * share + spread);
  const double far = 1 / (1 + 2 * share / spread);
  const double from_half = share * near + far * (share - 0.5);
  double d1 = from_half / kDensityAtZero;
  if (std::abs(from_half) > 0.01) {
    constexpr double kWinitzki = 0.147;
    const double logarithm = std::log(4 * (near * (1 + share) + share * far) * complement * (near + far));
    const double middle = 2 / (std::numbers::pi * kWinitzki) + logarithm / 2;
    d1 = std::copysign(std::sqrt(2 * (std::sqrt(middle * middle - logarithm / kWinitzki) - middle)), from_half);
  }
  const double root = distance == 0 ? d1 : std::sqrt(d1 * d1 + 2 * distance);
  return d1 >= 0 ? d1 + root : 2 * distance / (root - d1);
}

}  // namespace

double mills_ratio(double x) {
  if (x > 30) {
    double sum = 1;
    for (int odd = 15; odd > 0; odd -= 2) {
      sum = 1 - sum * odd / (x * x);
    }
    return sum / x;
  }
  // The square's rounding error would be magnified by the exponential, so it is put back.
  const double scaled = x * (1 / std::numbers::sqrt2);
  const double square = scaled * scaled;
  return std::erfc(scaled) * std::exp(square) * (1 + std::fma(scaled, scaled, -square)) * (0.5 / kDensityAtZero);
}

double time_value(double forward, double strike, double deviation) {
  const auto [low, high] = std::minmax(forward, strike);
  if (low == 0 || deviation == 0) {
    return 0;
  }
  const double distance = distance_between(low, high);
  const double d1 = deviation / 2 - distance / deviation;
  if (std::abs(d1) > 39) {
    return d1 > 0 ? low : 0;
  }
  return low * (d1 < 1 ? normal_density(d1) * share_over_vega(distance, deviation)
                       : 1 - normal_density(d1) * complement_over_vega(distance, deviation));
}

double signed_call(double forward, double strike, double deviation) {
  const double intrinsic = std::max(forward - strike, 0.0);
  return (forward > 0) == (strike > 0) ? intrinsic + time_value(std::abs(forward), std::abs(strike), deviation)
                                       : intrinsic;
}

double implied_deviation(double forward, double strike, double value) {
  const auto [low, high] = std::minmax(forward, strike);
  const double share = value / low;
  if (std::isnan(share) || share <= 0 || value >= low) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  const double distance = distance_between(low, high);
  const double complement = (low - value) / low;
  const bool is_high = share > 0.5;
  const double wanted = is_high ? complement : share;
  double deviation = first_deviation(distance, share, complement);
  // Householder's method of the fourth order, on the logarithm of the share or its complement. It takes two rounds or
  // so. The step and the derivatives are relative to the deviation.
  for (int round = 0; round < 8; ++round) {
    const double centre = distance / deviation;
    const double d1 = deviation / 2 - centre;
    const double ratio = is_high ? complement_over_vega(distance, deviation) : share_over_vega(distance, deviation);
    const double scaled = kDensityAtZero * ratio;
    const double miss =
        (wanted > 1e-300 ? std::log(scaled / wanted) : std::log(scaled) - std::log(wanted)) - d1 * d1 / 2;
    const double slope = (is_high ? -deviation : deviation) / ratio;
    const double bend = centre * centre - deviation * deviation / 4;
    const double second = bend - slope;
    const double third = second * (second - slope) - 3 * centre * centre - deviation * deviation / 4;
    const double newton = -miss / slope;
    const double step = newton * (1 + second * newton / 2) / (1 + newton * (second + third * newton / 6));
    deviation += deviation * step;
    if (std::abs(step) < 5e-5) {
      break;
    }
  }
  return deviation;
}

}  // namespace warpdice::pricing::formulas
