// Cholesky's method with pivoting, which stays stable where the matrix is singular.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace warpdice::random {

/// Correlations that miss symmetry or semidefiniteness by less are taken to have been rounded. This allows for f32.
inline constexpr double kCorrelationTolerance = 1e-6;

struct Cholesky {
  /// Row k of `lower` is that of the correlations of part order[k].
  std::vector<std::uint32_t> order;
  std::vector<std::vector<double>> lower;
  /// If the matrix is not positive semidefinite, a row that shows it.
  std::optional<std::uint32_t> bad_row;
};

Cholesky cholesky_of(std::vector<std::vector<double>> correlations);

}  // namespace warpdice::random
