// Counts of a stream of values in equal bins, over the range where nearly all of a distribution lies.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "statistics/reference.hpp"

namespace warpdice::statistics {

class Histogram {
 public:
  /// `count` is how many values will be added. Throws if the distribution is too narrow to show.
  Histogram(const ReferenceDistribution& reference, std::uint64_t count);

  template <class Real>
  void add(std::span<const Real> values) {
    const auto bins = static_cast<double>(counts_.size());
    for (const Real value : values) {
      if (const double place = (value - low_) / (high_ - low_) * bins; place >= 0 && place < bins) {
        ++counts_[static_cast<std::size_t>(place)];
      }
    }
    count_ += values.size();
  }

  [[nodiscard]] double low() const { return low_; }
  [[nodiscard]] double high() const { return high_; }

  /// Densities of (x - low) / (high - low): that of each bin, and the distribution's at the middles of `parts` parts.
  [[nodiscard]] std::vector<double> bin_densities() const;
  [[nodiscard]] std::vector<double> exact_densities(std::size_t parts) const;

 private:
  /// Gives each bin as many integers.
  void align_to_integers();

  ReferenceDistribution reference_;
  double low_;
  double high_;
  std::vector<std::uint64_t> counts_;
  std::uint64_t count_ = 0;
};

}  // namespace warpdice::statistics
