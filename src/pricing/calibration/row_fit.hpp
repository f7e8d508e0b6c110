// The fit of one row of a surface to the quotes of its expiry.
#pragma once

#include "pricing/calibration/dupire.hpp"
#include "pricing/calibration/row_shape.hpp"

namespace warpdice::pricing::calibration {

struct FittedRow {
  /// At the levels.
  Matrix volatilities;
  /// The estimated noise in the implied volatility of a quote whose weight is 1.
  double noise;
};

/// The row may have `looseness` times the usual roughness, or more if the quotes are evidence of it. It is also the
/// solvers' last try.
FittedRow fit_row(const RowShape& shape, std::span<const double> levels, const Expiry& expiry, double looseness,
                  NestedSolvers& solvers);

}  // namespace warpdice::pricing::calibration
