// How well a stream of values fits a distribution: moments, and Pearson's chi-square test.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "statistics/distributions.hpp"
#include "statistics/special.hpp"

namespace warpdice::statistics {

struct ChiSquare {
  double statistic = 0;
  int bins = 0;
  double p_value = 0;
};

struct FitReport {
  std::uint64_t count = 0;
  double smallest = 0;
  double largest = 0;
  Moments sample;
  Moments exact;
  /// None if there are too few values, or if nearly all round to one number.
  std::optional<ChiSquare> chi_square;
};

/// What the values are judged against.
enum class Accuracy : std::uint8_t {
  /// True values, rounded to the nearest number.
  rounded,
  /// What a sampler promises: true values to within two units in the last place, or a step of the reference's
  /// resolution, and zero for any that is within 256 times the smallest normal number. This only differs where so
  /// small an error would move a noticeable share of the values.
  as_promised,
};

/// The bins are equally likely in the middle, and ever rarer towards each tail, as far as ten values
/// are expected. Their probabilities allow for rounding to Real and for the flush to zero.
template <class Real>
class Fit {
 public:
  /// `count` is how many values will be added in all.
  Fit(const ReferenceDistribution& reference, std::uint64_t count, Accuracy accuracy = Accuracy::rounded);

  void add(std::span<const Real> values);

  [[nodiscard]] FitReport report() const;

 private:
  [[nodiscard]] std::optional<ChiSquare> chi_square() const;

  Moments exact_;
  /// The mean and the standard deviation, or stand-ins where the distribution has none.
  double centre_;
  double spread_;
  /// Bin k holds the values above edges_[k - 1], up to edges_[k]. The last bin has no upper edge.
  std::vector<Real> edges_;
  std::vector<double> probabilities_;
  /// The share of the values that may be on the wrong side of each edge.
  std::vector<double> allowances_;
  std::vector<std::uint64_t> counts_;

  std::uint64_t count_ = 0;
  bool all_finite_ = true;
  Real smallest_ = std::numeric_limits<Real>::infinity();
  Real largest_ = -std::numeric_limits<Real>::infinity();
  /// Sums of the first four powers of the values, standardised by the distribution so that nothing cancels.
  Wide power_sums_[4] = {};
};

}  // namespace warpdice::statistics
