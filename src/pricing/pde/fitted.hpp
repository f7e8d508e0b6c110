// The local-volatility PDE on grids that are fitted to the model and the strikes.
#pragma once

#include <span>
#include <vector>

#include "warpdice/pricing.hpp"

namespace warpdice::pricing {

/// What a call or a put is worth beyond its intrinsic value, which is the same for both.
struct TimeValue {
  double value = 0;
  double error = 0;
};

struct FittedValues {
  std::vector<TimeValue> of_strikes;
  /// No price should be further than this from the truth. The errors pass it only if the finest grid was too coarse.
  double accuracy = 0;
};

/// The standard deviation of the spot's logarithm at maturity, if its volatility stayed as it is today.
double deviation_of(const LocalVolatility& model);

/// Refines the grids until each value is accurate. The model and the strikes have been checked.
FittedValues fitted_values(const LocalVolatility& model, std::span<const double> strikes);

}  // namespace warpdice::pricing
