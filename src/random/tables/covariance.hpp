// Checks and factors a covariance, and mends one that is off by rounding.
#pragma once

#include <span>
#include <vector>

#include "random/tables/cholesky.hpp"

namespace warpdice::random {

struct CovarianceFactor {
  Cholesky correlations;
  std::vector<double> deviations;
};

/// `cov` has dims * dims finite elements. See MultivariateNormal for the tolerance.
CovarianceFactor factor_covariance(std::span<const double> cov, std::size_t dims, double tolerance);

void check_tolerance(double tolerance);

/// Writes the rows of the lower triangle. Returns false if values about the mean, which may be null, could overflow, or
/// products be subnormal.
template <class Real>
bool write_factor(const CovarianceFactor& factor, const double* mean, Real* rows);

}  // namespace warpdice::random
