// A matrix that is not quite semidefinite is mended by raising its variances as little as will do. Were all raised
// alike, that would give a nearest valid matrix in the 2-norm (Halmos 1972). It needs no eigenvalues, whose bits would
// depend on the machine.
#include "random/tables/covariance.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>

#include "runtime/fail.hpp"
#include "runtime/interrupt.hpp"

namespace warpdice::random {
namespace {

/// Calls visit(row, column) for each element on or below the diagonal, in an order that keeps their mirror images in
/// the cache too.
template <class Visitor>
void for_lower_triangle(std::size_t dims, const Visitor& visit) {
  constexpr std::size_t kBand = 16;
  for (std::size_t first = 0; first < dims; first += kBand) {
    runtime::allow_interrupt();
    for (std::size_t row = first; row < dims; ++row) {
      const std::size_t end = std::min(first + kBand, row + 1);
      for (std::size_t column = first; column < end; ++column) {
        visit(row, column);
      }
    }
  }
}

/// How far an element may be off: by a share of the standard deviations in its row and column, and by an amount.
struct Allowance {
  double relative, absolute;
};

class Factoriser {
 public:
  Factoriser(std::span<const double> cov, std::size_t dims)
      : cov_(cov), dims_(dims), factor_{Cholesky(dims), std::vector<double>(dims)} {}

  CovarianceFactor run(double tolerance) && {
    if (!factor_as_given()) {
      mend(allowance_for(tolerance));
    }
    return std::move(factor_);
  }

 private:
  [[nodiscard]] double at(std::size_t row, std::size_t column) const { return cov_[row * dims_ + column]; }
  [[nodiscard]] double deviation(std::size_t k) const { return std::sqrt(std::max(at(k, k), 0.0)); }

  bool factor_as_given() {
    std::vector<double>& deviations = factor_.deviations;
    bool is_valid = true;
    for (std::size_t k = 0; k < dims_; ++k) {
      is_valid &= at(k, k) >= 0;
      deviations[k] = deviation(k);
    }
    for_lower_triangle(dims_, [&](std::size_t row, std::size_t column) {
      const double below = at(row, column);
      const double unit = deviations[row] * deviations[column];
      is_valid &= std::abs(below - at(column, row)) <= kCorrelationTolerance * unit;
      factor_.correlations.at(column, row) = below == 0 ? 0 : below / unit;
    });
    return is_valid && !factor_.correlations.factor();
  }

  /// Errors of single elements add up as the root of their number in a row. Those from storing a matrix in f32 are
  /// relative to each element. Those from subtraction, as in a posterior, are the same size throughout.
  [[nodiscard]] Allowance allowance_for(double tolerance) const {
    const double growth = 8 * std::sqrt(static_cast<double>(dims_));
    const double in_f32 = growth * std::numeric_limits<float>::epsilon();
    const double in_f64 = growth * std::numeric_limits<double>::epsilon();
    double largest_variance = 0;
    double largest = 0;
    bool is_f32 = true;
    for_lower_triangle(dims_, [&](std::size_t row, std::size_t column) {
      const double element = at(row, column);
      largest_variance = std::max(largest_variance, row == column ? element : 0);
      largest = std::max({largest, std::abs(element), std::abs(at(column, row))});
      is_f32 = is_f32 && static_cast<double>(static_cast<float>(element)) == element;
    });
    // By Gershgorin's theorem, this much mends any matrix.
    const double enough = std::min(2 * static_cast<double>(dims_) * largest, std::numeric_limits<double>::max() / 4);
    if (std::isinf(tolerance)) {
      return {in_f32, enough};
    }
    // Without a positive variance there is no scale, and only what rounding leaves of 1 - 1 is taken for zero.
    if (largest_variance == 0) {
      return {in_f32, std::min(in_f64, enough)};
    }
    const double cancelled = std::min(4 * growth * cancellation_unit(largest_variance), 1e-3 * largest_variance);
    const double rounding = std::max((is_f32 ? in_f32 : in_f64) * largest_variance, cancelled);
    return {in_f32, std::min(tolerance * largest_variance + rounding, enough)};
  }

  /// A small difference of large numbers has their rounding errors, and is a multiple of their last place. Returns the
  /// largest power of two that divides every variance, or 0 if they may just be round numbers.
  [[nodiscard]] double cancellation_unit(double largest_variance) const {
    double unit = largest_variance;
    for (std::size_t k = 0; k < dims_; ++k) {
      int exponent = 0;
      const auto digits = static_cast<std::uint64_t>(std::ldexp(std::frexp(std::abs(at(k, k)), &exponent), 53));
      unit = digits == 0 ? unit : std::min(unit, std::ldexp(1.0, exponent - 53 + std::countr_zero(digits)));
    }
    return unit <= std::min(0x1p-24, 0x1p-12 * largest_variance) ? unit : 0;
  }

  void mend(Allowance allowance) {
    find_constants(allowance);
    if (!factor_raised(allowance, 0)) {
      return;
    }
    if (const std::optional<std::uint32_t> row = factor_raised(allowance, 1)) {
      fail(
          "multivariate_normal: cov must be positive semidefinite, and row {} shows that it is not, by more than "
          "rounding and the tolerance allow",
          *row);
    }
    // A bisection over the shares 1, 3/4, 1/2, 3/8 and so on.
    const auto share_at = [](int rung) { return std::ldexp(rung % 2 == 0 ? 1 : 0.75, -(rung / 2)); };
    int works = 0;
    int last_tried = 0;
    for (int fails = 128; fails - works > 1;) {
      last_tried = (works + fails) / 2;
      (factor_raised(allowance, share_at(last_tried)) ? fails : works) = last_tried;
    }
    if (last_tried != works) {
      factor_raised(allowance, share_at(works));
    }
  }

  /// A part is constant if it has no variance and its covariances are negligible. Also checks what is simple to
  /// explain.
  void find_constants(Allowance allowance) {
    std::vector<double> deviations(dims_);
    is_constant_.resize(dims_);
    for (std::size_t k = 0; k < dims_; ++k) {
      if (at(k, k) < -allowance.absolute) {
        fail("multivariate_normal: a variance must not be negative, got {} in row {}", at(k, k), k);
      }
      deviations[k] = deviation(k);
      is_constant_[k] = at(k, k) <= 0;
    }
    for_lower_triangle(dims_, [&](std::size_t row, std::size_t column) {
      const double below = at(row, column);
      const double above = at(column, row);
      if (std::abs(below - above) > allowance.relative * deviations[row] * deviations[column] + allowance.absolute) {
        fail("multivariate_normal: cov must be symmetric, got {} in row {}, column {} and {} opposite", below, row,
             column, above);
      }
      if (std::abs(below) > allowance.absolute) {
        is_constant_[row] = is_constant_[column] = false;
      }
    });
  }

  /// Factors the symmetric part with its variances raised by a share of the allowance. Returns a bad row if that fails.
  std::optional<std::uint32_t> factor_raised(Allowance allowance, double share) {
    std::vector<double>& deviations = factor_.deviations;
    for (std::uint32_t k = 0; k < dims_; ++k) {
      const double variance = at(k, k) + share * (allowance.relative * std::max(at(k, k), 0.0) + allowance.absolute);
      if (variance <= 0 && !is_constant_[k]) {
        return k;
      }
      deviations[k] = is_constant_[k] ? 0 : std::sqrt(variance);
    }
    for_lower_triangle(dims_, [&](std::size_t row, std::size_t column) {
      const double unit = deviations[row] * deviations[column];
      const double element = at(row, column) / 2 + at(column, row) / 2;
      factor_.correlations.at(column, row) = unit == 0 ? 0 : row == column ? 1 : element / unit;
    });
    return factor_.correlations.factor();
  }

  std::span<const double> cov_;
  std::size_t dims_;
  CovarianceFactor factor_;
  std::vector<bool> is_constant_;
};

}  // namespace

CovarianceFactor factor_covariance(std::span<const double> cov, std::size_t dims, double tolerance) {
  return Factoriser(cov, dims).run(tolerance);
}

}  // namespace warpdice::random
