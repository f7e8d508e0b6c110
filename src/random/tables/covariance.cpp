#include "random/tables/covariance.hpp"

#include <algorithm>

#include "random/tables/mending.hpp"
#include "runtime/fail.hpp"
#include "runtime/interrupt.hpp"

namespace warpdice::random {
namespace {

/// The Team of mending.hpp that has one member.
class HostTeam {
 public:
  HostTeam(std::span<const double> cov, CovarianceFactor& factor)
      : cov_(cov), dims_(factor.deviations.size()), factor_(factor), constants_(dims_) {}

  template <class Visitor>
  void for_rows(const Visitor& visit) const {
    for (std::size_t k = 0; k < dims_; ++k) {
      visit(k);
    }
  }

  /// The order keeps the elements' mirror images in the cache too.
  template <class Visitor>
  void for_lower_triangle(const Visitor& visit) const {
    constexpr std::size_t kBand = 16;
    for (std::size_t first = 0; first < dims_; first += kBand) {
      runtime::allow_interrupt();
      for (std::size_t row = first; row < dims_; ++row) {
        const std::size_t end = std::min(first + kBand, row + 1);
        for (std::size_t column = first; column < end; ++column) {
          visit(row, column);
        }
      }
    }
  }

  static bool all(bool condition) { return condition; }
  static double largest(double number) { return number; }
  double& correlation(std::size_t column, std::size_t row) { return factor_.correlations.at(column, row); }
  double& deviation(std::size_t k) { return factor_.deviations[k]; }
  std::vector<bool>::reference is_constant(std::size_t k) { return constants_[k]; }
  std::uint32_t factor() { return factor_.correlations.factor().value_or(kNoRow); }

  [[noreturn]] void refuse(Flaw flaw, std::size_t row, std::size_t column) const {
    const double element = cov_[row * dims_ + column];
    if (flaw == Flaw::negative_variance) {
      fail("multivariate_normal: a variance must not be negative, got {} in row {}", element, row);
    }
    if (flaw == Flaw::asymmetry) {
      fail("multivariate_normal: cov must be symmetric, got {} in row {}, column {} and {} opposite", element, row,
           column, cov_[column * dims_ + row]);
    }
    fail(
        "multivariate_normal: cov must be positive semidefinite, and row {} shows that it is not, by more than "
        "rounding and the tolerance allow",
        row);
  }

 private:
  std::span<const double> cov_;
  std::size_t dims_;
  CovarianceFactor& factor_;
  std::vector<bool> constants_;
};

}  // namespace

CovarianceFactor factor_covariance(std::span<const double> cov, std::size_t dims, double tolerance) {
  CovarianceFactor factor{Cholesky(dims), std::vector<double>(dims)};
  HostTeam team(cov, factor);
  Factoriser(team, cov.data(), dims).run(tolerance);
  return factor;
}

template <class Real>
bool write_factor(const CovarianceFactor& factor, const double* mean, Real* rows) {
  for (std::size_t row = 0; row < factor.deviations.size(); rows += ++row) {
    runtime::allow_interrupt();
    const std::uint32_t part = factor.correlations.order()[row];
    if (!scale_row(factor.correlations.lower(row).data(), row + 1, factor.deviations[part],
                   mean != nullptr ? mean[part] : 0, rows)) {
      return false;
    }
  }
  return true;
}

template bool write_factor(const CovarianceFactor&, const double*, float*);
template bool write_factor(const CovarianceFactor&, const double*, double*);

void check_tolerance(double tolerance) {
  if (!(tolerance >= 0)) {
    fail("multivariate_normal: the tolerance must be a number that is not negative, got {}", tolerance);
  }
}

}  // namespace warpdice::random
