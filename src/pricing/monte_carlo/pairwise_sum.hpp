// A sum whose tree depends on the count of its terms alone.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace warpdice::pricing {

/// Neighbours are added in pairs, then those sums in pairs, and so on, as if zeros followed the last term.
class PairwiseSum {
 public:
  /// Takes the sum of the next `terms`, a power of two that divides the count so far.
  void add(double sum, std::uint64_t terms) {
    auto level = static_cast<unsigned>(std::countr_zero(terms));
    for (; ((count_ >> level) & 1U) != 0; ++level) {
      sum = waiting_[level] + sum;
    }
    waiting_[level] = sum;
    count_ += terms;
  }

  [[nodiscard]] double total() const {
    double sum = 0;
    for (std::uint64_t left = count_; left != 0; left &= left - 1) {
      sum = waiting_[static_cast<unsigned>(std::countr_zero(left))] + sum;
    }
    return sum;
  }

 private:
  std::array<double, 40> waiting_{};
  std::uint64_t count_ = 0;
};

}  // namespace warpdice::pricing
