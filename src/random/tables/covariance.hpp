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

}  // namespace warpdice::random
