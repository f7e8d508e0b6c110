#include "pricing/monte_carlo/estimates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace warpdice::pricing {
namespace {

/// The Euclidean norm, scaled so that the squares of tiny prices do not underflow.
double norm_of(std::span<const double> values) {
  double largest = 0;
  for (const double value : values) {
    largest = std::max(largest, std::abs(value));
  }
  double squares = 0;
  for (const double value : values) {
    squares += value == 0 ? 0 : (value / largest) * (value / largest);
  }
  return largest * std::sqrt(squares);
}

/// The 97.5% quantile of Student's t over that of the normal distribution, to within 2%.
double student_factor(double degrees) {
  return 1 + (1.21 + (1.44 + (1.3 + 1.5 / degrees) / degrees) / degrees) / degrees;
}

}  // namespace

Estimate mean_of(std::span<const double> values) {
  // It sums differences from the first, so that equal values have exactly their own mean.
  const auto count = static_cast<double>(values.size());
  double shift = 0;
  for (const double value : values) {
    shift += value - values.front();
  }
  const double mean = values.front() + shift / count;
  std::vector<double> deviations(values.size());
  std::ranges::transform(values, deviations.begin(), [mean](double value) { return value - mean; });
  if (count == 1) {
    return {mean, std::numeric_limits<double>::quiet_NaN()};
  }
  return {mean, student_factor(count - 1) * norm_of(deviations) / std::sqrt(count * (count - 1))};
}

Estimate with_error(Estimate estimate, double error) {
  return {estimate.value, norm_of(std::array{estimate.standard_error, error})};
}

double without_noise(Estimate mean) {
  return std::sqrt(std::fmax(mean.value * mean.value - mean.standard_error * mean.standard_error / 2, 0.0));
}

double resolution_of(const Sample& sample, bool may_jump) {
  return (may_jump ? 1.2 : 0.75) * sample.largest / static_cast<double>(sample.paths);
}

std::optional<std::string> flaw_of(const Sample& sample) {
  const auto paying = static_cast<double>(sample.paying);
  if (paying < std::clamp(std::sqrt(static_cast<double>(sample.paths)), 8.0, 256.0)) {
    return fmt::format("only {} of {} paths pay anything", sample.paying, sample.paths);
  }
  // With a finite variance, the largest of n values is a small part of sqrt(n) times their mean.
  if (sample.largest * std::sqrt(paying) > 2 * sample.magnitude) {
    return fmt::format("one of {} paths carries {:.2g}% of the price", sample.paths,
                       100 * sample.largest / sample.magnitude);
  }
  return std::nullopt;
}

}  // namespace warpdice::pricing
