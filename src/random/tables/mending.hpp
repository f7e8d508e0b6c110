// A matrix that is not quite semidefinite is mended by raising its variances as little as will do. Were all raised
// alike, that would give a nearest valid matrix in the 2-norm (Halmos 1972). It needs no eigenvalues, whose bits would
// depend on the machine.
//
// The host and a block of CUDA threads both run this, each as a Team with these members:
//   for_rows(visit), for_lower_triangle(visit)   share out the rows, or the elements on and below the diagonal
//   all(condition), largest(number)              combine what each member has found
//   correlation(column, row), deviation(row), is_constant(row)   storage
//   factor()                                     Cholesky's method on the correlations; gives a bad row, or kNoRow
//   refuse(flaw, row, column)                    may throw
#pragma once

#include <cfloat>
#include <cmath>
#include <cstdint>

#include "warpdice/kernel/detail/formulas.hpp"

namespace warpdice::random {

/// Correlations that miss symmetry or semidefiniteness by less are taken to have been rounded. This allows for f32.
inline constexpr double kCorrelationTolerance = 1e-6;

inline constexpr std::uint32_t kNoRow = ~0U;

enum class Flaw : std::uint8_t { negative_variance, asymmetry, indefinite };

/// What is left of a singular matrix is rounding, which must not become noise in the values.
WARPDICE_FUNCTION bool is_negligible_pivot(double pivot, std::size_t dims) {
  return pivot <= static_cast<double>(dims) * 0x1p-50;
}

/// Deviations from here up keep every product normal.
template <class Real>
inline constexpr double kMinDeviation = sizeof(Real) == 4 ? 1e-12 : 1e-150;

/// Writes a row of the covariance's factor. Returns false if a value could overflow or a product be subnormal.
template <class Real>
WARPDICE_FUNCTION bool scale_row(const double* correlations, std::size_t count, double deviation, double mean,
                                 Real* row) {
  using F = detail::ScalarFormulas<Real>;
  double reach = detail::magnitude(mean);
  for (std::size_t k = 0; k < count; ++k) {
    row[k] =
        detail::magnitude(correlations[k]) < F::kHalfEpsilon / 256 ? 0 : static_cast<Real>(correlations[k] * deviation);
    reach += detail::magnitude(row[k]) * static_cast<double>(F::kNormalBound);
  }
  return F::is_finite(static_cast<Real>(reach)) && (deviation == 0 || deviation >= kMinDeviation<Real>);
}

#if defined(__CUDACC__)
#define WARPDICE_FOR_TEAM __device__
#else
#define WARPDICE_FOR_TEAM
#endif

template <class Team>
class Factoriser {
 public:
  /// `cov` has dims * dims finite elements.
  WARPDICE_FOR_TEAM Factoriser(Team& team, const double* cov, std::size_t dims) : team_(team), cov_(cov), dims_(dims) {}

  /// Returns whether the matrix is near enough to a valid one.
  WARPDICE_FOR_TEAM bool run(double tolerance) { return factor_as_given() || mend(allowance_for(tolerance)); }

 private:
  /// How far an element may be off: by a share of the standard deviations in its row and column, and by an amount.
  struct Allowance {
    double relative, absolute;
  };

  [[nodiscard]] WARPDICE_FOR_TEAM double at(std::size_t row, std::size_t column) const {
    return cov_[row * dims_ + column];
  }
  [[nodiscard]] WARPDICE_FOR_TEAM double variance(std::size_t k) const { return detail::maximum(at(k, k), 0.0); }

  WARPDICE_FOR_TEAM bool factor_as_given() {
    bool is_valid = true;
    team_.for_rows([&](std::size_t k) {
      is_valid &= at(k, k) >= 0;
      team_.deviation(k) = ::sqrt(variance(k));
    });
    team_.for_lower_triangle([&](std::size_t row, std::size_t column) {
      const double below = at(row, column);
      const double unit = team_.deviation(row) * team_.deviation(column);
      is_valid &= ::fabs(below - at(column, row)) <= kCorrelationTolerance * unit;
      team_.correlation(column, row) = below == 0 ? 0 : below / unit;
    });
    return team_.all(is_valid) && team_.factor() == kNoRow;
  }

  /// Errors of single elements add up as the root of their number in a row. Those from storing a matrix in f32 are
  /// relative to each element. Those from subtraction, as in a posterior, are the same size throughout.
  WARPDICE_FOR_TEAM Allowance allowance_for(double tolerance) {
    using detail::maximum, detail::minimum;
    const double growth = 8 * ::sqrt(static_cast<double>(dims_));
    const double in_f32 = growth * FLT_EPSILON;
    const double in_f64 = growth * DBL_EPSILON;
    double largest_variance = 0;
    double largest = 0;
    bool is_f32 = true;
    team_.for_lower_triangle([&](std::size_t row, std::size_t column) {
      const double element = at(row, column);
      largest_variance = maximum(largest_variance, row == column ? element : 0);
      largest = maximum(largest, maximum(::fabs(element), ::fabs(at(column, row))));
      is_f32 = is_f32 && static_cast<double>(static_cast<float>(element)) == element;
    });
    largest_variance = team_.largest(largest_variance);
    // By Gershgorin's theorem, this much mends any matrix.
    const double enough = minimum(2 * static_cast<double>(dims_) * team_.largest(largest), DBL_MAX / 4);
    if (tolerance > DBL_MAX) {
      return {in_f32, enough};
    }
    // Without a positive variance there is no scale, and only what rounding leaves of 1 - 1 is taken for zero.
    if (largest_variance == 0) {
      return {in_f32, minimum(in_f64, enough)};
    }
    const double cancelled = minimum(4 * growth * cancellation_unit(largest_variance), 1e-3 * largest_variance);
    const double rounding = maximum((team_.all(is_f32) ? in_f32 : in_f64) * largest_variance, cancelled);
    return {in_f32, minimum(tolerance * largest_variance + rounding, enough)};
  }

  /// A small difference of large numbers has their rounding errors, and is a multiple of their last place. Returns the
  /// largest power of two that divides every variance, or 0 if they may just be round numbers.
  [[nodiscard]] WARPDICE_FOR_TEAM double cancellation_unit(double largest_variance) const {
    double unit = largest_variance;
    for (std::size_t k = 0; k < dims_; ++k) {
      int exponent = 0;
      const auto digits = static_cast<std::int64_t>(::ldexp(::frexp(::fabs(at(k, k)), &exponent), 53));
      unit = digits == 0 ? unit : detail::minimum(unit, ::ldexp(static_cast<double>(digits & -digits), exponent - 53));
    }
    return unit <= detail::minimum(0x1p-24, 0x1p-12 * largest_variance) ? unit : 0;
  }

  WARPDICE_FOR_TEAM bool mend(Allowance allowance) {
    if (!find_constants(allowance)) {
      return false;
    }
    if (factor_raised(allowance, 0) == kNoRow) {
      return true;
    }
    if (const std::uint32_t row = factor_raised(allowance, 1); row != kNoRow) {
      team_.refuse(Flaw::indefinite, row, row);
      return false;
    }
    // A bisection over the shares 1, 3/4, 1/2, 3/8 and so on.
    const auto share_at = [](int rung) { return ::ldexp(rung % 2 == 0 ? 1 : 0.75, -(rung / 2)); };
    int works = 0;
    int last_tried = 0;
    for (int fails = 128; fails - works > 1;) {
      last_tried = (works + fails) / 2;
      (factor_raised(allowance, share_at(last_tried)) == kNoRow ? works : fails) = last_tried;
    }
    if (last_tried != works) {
      factor_raised(allowance, share_at(works));
    }
    return true;
  }

  /// A part is constant if it has no variance and its covariances are negligible. Returns false for a flaw that is
  /// simple to explain.
  WARPDICE_FOR_TEAM bool find_constants(Allowance allowance) {
    bool is_valid = true;
    const auto refuse_if = [&](bool is_flawed, Flaw flaw, std::size_t row, std::size_t column) {
      if (is_flawed) {
        team_.refuse(flaw, row, column);
        is_valid = false;
      }
    };
    team_.for_rows([&](std::size_t k) {
      refuse_if(at(k, k) < -allowance.absolute, Flaw::negative_variance, k, k);
      team_.deviation(k) = ::sqrt(variance(k));
      team_.is_constant(k) = at(k, k) <= 0;
    });
    team_.for_lower_triangle([&](std::size_t row, std::size_t column) {
      const double below = at(row, column);
      const double allowed = allowance.relative * team_.deviation(row) * team_.deviation(column) + allowance.absolute;
      refuse_if(::fabs(below - at(column, row)) > allowed, Flaw::asymmetry, row, column);
      if (::fabs(below) > allowance.absolute) {
        team_.is_constant(row) = team_.is_constant(column) = false;
      }
    });
    return team_.all(is_valid);
  }

  /// Factors the symmetric part with its variances raised by a share of the allowance. Returns a bad row, or kNoRow.
  WARPDICE_FOR_TEAM std::uint32_t factor_raised(Allowance allowance, double share) {
    double first_bad = kNoRow;
    team_.for_rows([&](std::size_t k) {
      const double raised = at(k, k) + share * (allowance.relative * variance(k) + allowance.absolute);
      if (raised <= 0 && !team_.is_constant(k)) {
        first_bad = detail::minimum(first_bad, static_cast<double>(k));
      }
      team_.deviation(k) = team_.is_constant(k) ? 0 : ::sqrt(detail::maximum(raised, 0.0));
    });
    if (const auto row = static_cast<std::uint32_t>(-team_.largest(-first_bad)); row != kNoRow) {
      return row;
    }
    team_.for_lower_triangle([&](std::size_t row, std::size_t column) {
      const double unit = team_.deviation(row) * team_.deviation(column);
      const double element = at(row, column) / 2 + at(column, row) / 2;
      team_.correlation(column, row) = unit == 0 ? 0 : row == column ? 1 : element / unit;
    });
    return team_.factor();
  }

  Team& team_;
  const double* cov_;
  std::size_t dims_;
};

#undef WARPDICE_FOR_TEAM

}  // namespace warpdice::random
