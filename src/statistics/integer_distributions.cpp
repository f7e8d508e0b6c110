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
