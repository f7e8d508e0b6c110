#include <algorithm>
#include <cmath>
#include <numeric>

#include "statistics/distributions.hpp"
#include "statistics/special.hpp"

namespace warpdice::statistics {
namespace {

/// at_most(k) is called for whole k from 0 up.
ReferenceDistribution count_distribution(const std::function<Wide(Wide)>& at_most, const Moments& moments) {
  return {.cdf = [=](Wide x) { return x < 0 ? 0 : at_most(std::floor(std::min<Wide>(x, 1e30))); },
          .density = {},
          .moments = moments};
}

/// The failures before so many successes, and `shift` more.
Moments failure_moments(Wide successes, Wide p, Wide shift) {
  const Wide variance = successes * (1 - p) / (p * p);
  return from_cumulants(variance * p + shift, variance, variance * (2 - p) / p,
                        variance * (6 - 6 * p + p * p) / (p * p));
}

/// The sum of j^-a for j from 1 to `last`, by Euler and Maclaurin beyond the first terms.
Wide power_sum(Wide a, Wide last) {
  constexpr int kTerms = 64;
  Wide sum = 0;
  for (int j = 1; j <= kTerms && j <= last; ++j) {
    sum += std::pow(static_cast<Wide>(j), -a);
  }
  if (last <= kTerms) {
    return sum;
  }
  const auto correction = [=](Wide x) {
    return std::pow(x, -a) * (0.5L - a / (12 * x) + a * (a + 1) * (a + 2) / (720 * x * x * x));
  };
  const Wide log_ratio = std::log(last / kTerms);
  const Wide area = a == 1 ? log_ratio : std::pow(Wide{kTerms}, 1 - a) * std::expm1((1 - a) * log_ratio) / (1 - a);
  return sum + area + correction(last) - correction(kTerms);
}

}  // namespace

ReferenceDistribution constant_distribution(double value) {
  return {.cdf = [=](Wide x) -> Wide { return x < value ? 0 : 1; },
          .density = {},
          .moments = from_cumulants(value, 0, 0, 0)};
}

ReferenceDistribution integers_distribution(Wide low, Wide last) {
  const Wide count = last - low + 1;
  return {.cdf = [=](Wide x) { return std::clamp<Wide>((std::floor(x) - low + 1) / count, 0, 1); },
          .density = {},
          .moments = from_cumulants((low + last) / 2, (count * count - 1) / 12, 0, (1 - std::pow(count, 4)) / 120)};
}

ReferenceDistribution poisson_distribution(double lam) {
  return count_distribution([=](Wide k) { return 1 - standard_gamma_cdf(k + 1, lam); },
                            from_cumulants(lam, lam, lam, lam));
}

ReferenceDistribution binomial_distribution(double trials, double p) {
  const Wide spread = p * (1 - Wide{p});
  const Wide variance = trials * spread;
  return count_distribution(
      [=](Wide k) { return k >= trials ? 1 : 1 - beta_cdf(k + 1, trials - k, p); },
      from_cumulants(Wide{trials} * p, variance, variance * (1 - 2 * Wide{p}), variance * (1 - 6 * spread)));
}

ReferenceDistribution negative_binomial_distribution(double successes, double p) {
  return count_distribution([=](Wide k) { return beta_cdf(successes, k + 1, p); }, failure_moments(successes, p, 0));
}

ReferenceDistribution geometric_distribution(double p) {
  return count_distribution([=](Wide k) { return k == 0 ? 0 : -std::expm1(k * std::log1p(-Wide{p})); },
                            failure_moments(1, p, 1));
}

ReferenceDistribution logseries_distribution(double p) {
  if (p < 1e-18) {
    return constant_distribution(1);
  }
  // The mass beyond k is the mean of (1 - e^-y)^k for y from 0 to this. It rises from nothing to 1 around ln(k).
  const Wide length = -std::log1p(-Wide{p});
  const auto at_most = [=](Wide k) -> Wide {
    const auto power = [=](Wide y) { return std::exp(k * std::log1p(-std::exp(-y))); };
    const auto from_rise = [=](Wide distance) { return std::clamp<Wide>(std::log(k) + distance, 0, length); };
    return k == 0 ? 0
                  : 1 - (integral(power, from_rise(-4), from_rise(4)) + integral(power, from_rise(4), length)) / length;
  };
  const Wide q = 1 - Wide{p};
  const Wide numerators[]{1, 1, 1 + Wide{p}, 1 + p * (4 + Wide{p})};
  return count_distribution(
      at_most,
      from_raw_moments([&](int order) { return p * numerators[order - 1] / (length * std::pow(q, order)); }, 0, 1));
}

ReferenceDistribution zipf_distribution(double a) {
  constexpr Wide kLast = 0x1p63L - 1;
  const Wide total = power_sum(a, kLast);
  return count_distribution(
      [=](Wide k) { return power_sum(a, std::min(k, kLast)) / total; },
      from_raw_moments([=](int order) { return power_sum(Wide{a} - order, kLast) / total; }, 0, 1));
}

ReferenceDistribution hypergeometric_distribution(double ngood, double nbad, double nsample) {
  const Wide total = Wide{ngood} + nbad;
  const Wide lowest = std::max<Wide>(nsample - nbad, 0);
  const Wide highest = std::min(ngood, nsample);
  if (lowest == highest) {
    return constant_distribution(static_cast<double>(lowest));
  }
  const Wide mean = ngood / total * nsample;
  const Wide deviation = std::sqrt(mean * (nbad / total) * (total - nsample) / (total - 1));
  if (deviation > 2e4) {
    // Edgeworth's series is within 1e-10 here, and a table would be long.
    const Wide skewness = (nbad - Wide{ngood}) * (total - 2 * nsample) / (total * (total - 2) * deviation);
    const auto at_most = [=](Wide k) {
      const Wide z = (k + 0.5L - mean) / deviation;
      return standard_normal_cdf(z) - standard_normal_density(z) * skewness / 6 * (z * z - 1);
    };
    const Wide variance = deviation * deviation;
    const Wide kurtosis =
        (1 - 6 * (ngood / total) * (nbad / total) - 6 * (nsample / total) * (1 - nsample / total)) / variance +
        30 / total;
    return count_distribution(
        at_most, from_cumulants(mean, variance, skewness * variance * deviation, kurtosis * variance * variance));
  }
  const Wide first = std::max(lowest, std::floor(mean - 10 * deviation - 30));
  const auto count = static_cast<std::size_t>(std::min(highest, mean + 10 * deviation + 30) - first) + 1;
  std::vector<Wide> masses(count, 1);
  for (std::size_t place = 1; place < count; ++place) {
    const Wide k = first + static_cast<Wide>(place - 1);
    masses[place] = masses[place - 1] * (ngood - k) * (nsample - k) / ((k + 1) * (nbad - nsample + k + 1));
  }
  std::vector<double> weights(count);
  std::ranges::transform(masses, weights.begin(), [largest = std::ranges::max(masses)](Wide mass) {
    return static_cast<double>(mass / largest);
  });
  ReferenceDistribution table = categorical_distribution(weights);
  table.moments.mean += static_cast<double>(first);
  return {.cdf = [=, cdf = table.cdf](Wide x) { return cdf(x - first); }, .density = {}, .moments = table.moments};
}

ReferenceDistribution categorical_distribution(const std::vector<double>& weights) {
  std::vector<Wide> sums(weights.size());
  std::inclusive_scan(weights.begin(), weights.end(), sums.begin(), std::plus{}, Wide{0});
  const auto moment = [&](Wide about, int power) {
    Wide sum = 0;
    for (std::size_t k = 0; k < weights.size(); ++k) {
      sum += weights[k] * std::pow(static_cast<Wide>(k) - about, power);
    }
    return sum / sums.back();
  };
  const Wide mean = moment(0, 1);
  const Wide variance = moment(mean, 2);
  return count_distribution(
      [sums](Wide k) {
        return k >= static_cast<Wide>(sums.size()) ? 1 : sums[static_cast<std::size_t>(k)] / sums.back();
      },
      from_cumulants(mean, variance, moment(mean, 3), moment(mean, 4) - 3 * variance * variance));
}

}  // namespace warpdice::statistics
