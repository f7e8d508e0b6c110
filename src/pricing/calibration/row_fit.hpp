// The fit of one row of a surface to the quotes of its expiry.
#pragma once

#include <cstdint>

#include "pricing/calibration/dupire.hpp"
#include "pricing/calibration/row_shape.hpp"

namespace warpdice::pricing::calibration {

/// Whether the quotes themselves show how rough a row may be, or it may be far rougher than is usual.
enum class Smoothing : std::uint8_t { by_evidence, least };

struct FittedRow {
  /// At the levels.
  Matrix volatilities;
  /// The estimated noise in the implied volatility of a quote whose weight is 1.
  double noise;
};

/// The row is also the solvers' last try.
FittedRow fit_row(const RowShape& shape, std::span<const double> levels, const Expiry& expiry, Smoothing smoothing,
                  NestedSolvers& solvers);

}  // namespace warpdice::pricing::calibration
