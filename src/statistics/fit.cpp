#include "statistics/fit.hpp"

#include <algorithm>
#include <cmath>

namespace warpdice::statistics {
namespace {

constexpr double kMinExpected = 10;

/// The cumulative probabilities at which bins should end.
std::vector<double> bin_ends(double count) {
  constexpr double kMaxMiddleBins = 100;
  constexpr double kTailRatio = 4;
  const int middle_bins = static_cast<int>(std::clamp(count / (2 * kMinExpected), 1.0, kMaxMiddleBins));
  std::vector<double> ends;
  for (int bin = 1; bin < middle_bins; ++bin) {
    ends.push_back(static_cast<double>(bin) / middle_bins);
  }
  double tail = 1.0 / middle_bins / kTailRatio;
  while (tail * count >= kMinExpected) {
    ends.insert(ends.end(), {tail, 1 - tail});
    tail /= kTailRatio;
  }
  std::ranges::sort(ends);
  return ends;
}

/// How many edges are below the value. No branch depends on it, since each would be a coin toss.
template <class Real>
std::size_t bin_of(const std::vector<Real>& edges, Real value) {
  std::size_t first = 0;
  for (std::size_t bins = edges.size() + 1; bins > 1; bins -= bins / 2) {
    first += static_cast<std::size_t>(edges[first + bins / 2 - 1] < value) * (bins / 2);
  }
  return first;
}

template <class Real>
double allowance_at(const ReferenceDistribution& reference, Real edge) {
  using Limits = std::numeric_limits<Real>;
  if (!reference.density) {
    return 0;
  }
  const Wide ulp = Wide{std::nextafter(std::abs(edge), Limits::max())} - std::abs(edge);
  const Wide error =
      std::max({2 * ulp, reference.resolution, std::abs(edge) < 256 * Limits::min() ? Wide{256 * Limits::min()} : 0});
  return std::abs(static_cast<double>(reference.cdf(edge + ulp / 2 + error) - rounded_cdf(reference, edge)));
}

/// Moves as much of the bins' surplus across each edge as makes chi-square least, within that edge's allowance. It goes
/// from edge to edge, and no step raises the statistic.
void move_across_edges(std::vector<double>& surplus, const std::vector<double>& probabilities,
                       const std::vector<double>& allowances) {
  constexpr int kSweeps = 2000;
  std::vector<double> moved(allowances.size());
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (std::size_t edge = 0; edge < moved.size(); ++edge) {
      const double below = probabilities[edge];
      const double above = probabilities[edge + 1];
      const double best = (surplus[edge] * above - surplus[edge + 1] * below) / (below + above);
      const double step = std::clamp(moved[edge] + best, -allowances[edge], allowances[edge]) - moved[edge];
      moved[edge] += step;
      surplus[edge] -= step;
      surplus[edge + 1] += step;
    }
  }
}

}  // namespace

template <class Real>
Fit<Real>::Fit(const ReferenceDistribution& reference, std::uint64_t count, Accuracy accuracy)
    : exact_(reference.moments), centre_(exact_.mean), spread_(exact_.standard_deviation) {
  if (!std::isfinite(centre_) || !std::isnormal(spread_)) {
    centre_ = rounded_quantile<double>(reference, 0.5);
    spread_ = std::max(rounded_quantile<double>(reference, 0.75) - centre_, 1.0);
  }
  const double least_probability = kMinExpected / 2 / static_cast<double>(count);
  double below = 0;
  Quantiles<Real> quantiles(reference);
  for (const double end : bin_ends(static_cast<double>(count))) {
    const Real edge = quantiles.near(end, std::min({end, 1 - end, 0.01}) / 10);
    const double up_to = rounded_cdf(reference, edge);
    if (up_to - below >= least_probability && 1 - up_to >= least_probability) {
      edges_.push_back(edge);
      probabilities_.push_back(up_to - below);
      allowances_.push_back(accuracy == Accuracy::rounded ? 0 : allowance_at(reference, edge));
      below = up_to;
    }
  }
  probabilities_.push_back(1 - below);
  counts_.resize(probabilities_.size());
}

template <class Real>
void Fit<Real>::add(std::span<const Real> values) {
  double sums[4] = {};
  for (const Real value : values) {
    ++counts_[bin_of(edges_, value)];
    smallest_ = std::min(smallest_, value);
    largest_ = std::max(largest_, value);
    const double z = (value - centre_) / spread_;
    all_finite_ = all_finite_ && std::isfinite(value);
    sums[0] += z;
    sums[1] += z * z;
    sums[2] += z * z * z;
    sums[3] += (z * z) * (z * z);
  }
  for (int power = 0; power < 4; ++power) {
    power_sums_[power] += sums[power];
  }
  count_ += values.size();
}

template <class Real>
std::optional<ChiSquare> Fit<Real>::chi_square() const {
  const int bins = static_cast<int>(counts_.size());
  if (bins < 2) {
    return std::nullopt;
  }
  double statistic = 0;
  const auto count = static_cast<double>(count_);
  std::vector<double> surplus(counts_.size());
  for (std::size_t bin = 0; bin < counts_.size(); ++bin) {
    surplus[bin] = static_cast<double>(counts_[bin]) / count - probabilities_[bin];
  }
  move_across_edges(surplus, probabilities_, allowances_);
  for (std::size_t bin = 0; bin < counts_.size(); ++bin) {
    statistic += count * surplus[bin] * surplus[bin] / probabilities_[bin];
  }
  // One NaN or infinity is enough to fail, whichever bin it fell into.
  return ChiSquare{
      .statistic = statistic, .bins = bins, .p_value = all_finite_ ? chi_square_p_value(statistic, bins - 1) : 0};
}

template <class Real>
FitReport Fit<Real>::report() const {
  const auto raw = [&](int power) { return power_sums_[power - 1] / static_cast<Wide>(count_); };
  const Wide mean = raw(1);
  const Wide second = std::max<Wide>(raw(2) - mean * mean, 0);
  const Wide third = raw(3) - 3 * mean * raw(2) + 2 * std::pow(mean, 3);
  const Wide fourth = raw(4) - 4 * mean * raw(3) + 6 * mean * mean * raw(2) - 3 * std::pow(mean, 4);
  Moments sample{.mean = static_cast<double>(centre_ + mean * spread_),
                 .standard_deviation = static_cast<double>(std::sqrt(second) * spread_),
                 .skewness = static_cast<double>(third / (second * std::sqrt(second))),
                 .excess_kurtosis = static_cast<double>(fourth / (second * second) - 3)};
  if (smallest_ == largest_) {
    constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();
    sample = {.mean = smallest_, .standard_deviation = 0, .skewness = kUndefined, .excess_kurtosis = kUndefined};
  }
  return {.count = count_,
          .smallest = smallest_,
          .largest = largest_,
          .sample = sample,
          .exact = exact_,
          .chi_square = chi_square()};
}

template class Fit<float>;
template class Fit<double>;

}  // namespace warpdice::statistics
