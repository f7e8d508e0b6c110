#include "statistics/histogram.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/fail.hpp"

namespace warpdice::statistics {
namespace {

constexpr double kTailLeftOut = 2e-4;

}  // namespace

Histogram::Histogram(const ReferenceDistribution& reference, std::uint64_t count)
    : reference_(reference),
      low_(rounded_quantile<double>(reference, kTailLeftOut)),
      high_(rounded_quantile<double>(reference, 1 - kTailLeftOut)),
      counts_(static_cast<std::size_t>(std::clamp(2 * std::cbrt(static_cast<double>(count)), 10.0, 100.0))) {
  if (!reference.density) {
    align_to_integers();
    return;
  }
  // A heavy tail would squeeze all else into one bar.
  if (const double kurtosis = reference.moments.excess_kurtosis; std::isnan(kurtosis) || kurtosis > 100) {
    const double lower = rounded_quantile<double>(reference, 0.25);
    const double upper = rounded_quantile<double>(reference, 0.75);
    if (std::isnormal(upper - lower)) {
      low_ = std::max(low_, lower - 6 * (upper - lower));
      high_ = std::min(high_, upper + 6 * (upper - lower));
    }
  }
  if (!std::isnormal(high_ - low_)) {
    fail("plot: nearly all values are {}, so there is no density to draw", low_);
  }
  // Where the support ends just outside the range, show that end.
  const double margin = (high_ - low_) / 20;
  if (low_ > 0 && low_ < margin && reference.cdf(0) == 0) {
    low_ = 0;
  } else if (reference.cdf(low_ - margin) == 0) {
    low_ = rounded_quantile<double>(reference, 1e-300);
  }
  if (reference.cdf(high_ + margin) == 1) {
    high_ = rounded_quantile<double>(reference, 1);
  }
}

void Histogram::align_to_integers() {
  const double numbers = high_ - low_ + 1;
  const double bin_width = std::ceil(numbers / static_cast<double>(counts_.size()));
  counts_.resize(static_cast<std::size_t>(std::ceil(numbers / bin_width)));
  low_ -= 0.5;
  high_ = low_ + bin_width * static_cast<double>(counts_.size());
  if (high_ == low_) {
    fail("plot: the values are too large for their spread to be drawn, near {}", low_);
  }
}

std::vector<double> Histogram::bin_densities() const {
  const double per_value =
      static_cast<double>(counts_.size()) / static_cast<double>(std::max<std::uint64_t>(count_, 1));
  std::vector<double> densities(counts_.size());
  std::ranges::transform(counts_, densities.begin(),
                         [&](std::uint64_t count) { return static_cast<double>(count) * per_value; });
  return densities;
}

std::vector<double> Histogram::exact_densities(std::size_t parts) const {
  const Wide span = Wide{high_} - low_;
  std::vector<double> densities(parts);
  for (std::size_t part = 0; part < parts; ++part) {
    const Wide share = (static_cast<Wide>(part) + 0.5L) / static_cast<Wide>(parts);
    const auto bins = static_cast<Wide>(counts_.size());
    const Wide bin_start = low_ + std::floor(share * bins) / bins * span;
    densities[part] = static_cast<double>(
        reference_.density ? reference_.density(low_ + share * span) * span
                           : (reference_.cdf(bin_start + span / bins) - reference_.cdf(bin_start)) * bins);
  }
  return densities;
}

}  // namespace warpdice::statistics
