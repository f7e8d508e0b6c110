// The fits of the models.
#pragma once

#include <span>

#include "pricing/calibration/quotes.hpp"

namespace warpdice::pricing::calibration {

/// Each sets the model in the result's market, the model's volatility for each point that it can price, and the
/// solver's error. At least one point must have a weight.
void fit_surface(std::span<const Expiry> expiries, Calibration& result);
void fit_heston(std::span<const Expiry> expiries, Calibration& result);

}  // namespace warpdice::pricing::calibration
