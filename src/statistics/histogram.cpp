#include "statistics/histogram.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/fail.hpp"

namespace warpdice::statistics {
namespace {

constexpr double kTailLeftOut = 2e-4;

}  // namespace

Histogram::Histogram(const Law& law, std::uint64_t count)
    : law_(law),
      low_(rounded_quantile<double>(law, kTailLeftOut)),
      high_(rounded_quantile<double>(law, 1 - kTailLeftOut)),
      counts_(static_cast<std::size_t>(std::clamp(2 * std::cbrt(static_cast<double>(count)), 10.0, 100.0))) {
  if (!std::isnormal(high_ - low_)) {
    fail("plot: nearly all values are {}, so there is no density to draw", low_);
  }
  // Where the support ends just outside the range, show that end.
  const double margin = (high_ - low_) / 20;
  if (low_ > 0 && low_ < margin && law.cdf(0) == 0) {
    low_ = 0;
  } else if (law.cdf(low_ - margin) == 0) {
    low_ = rounded_quantile<double>(law, 1e-300);
  }
  if (law.cdf(high_ + margin) == 1) {
    high_ = rounded_quantile<double>(law, 1);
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
    densities[part] = static_cast<double>(law_.density(low_ + share * span) * span);
  }
  return densities;
}

}  // namespace warpdice::statistics
