// Numbers that the models allow but that nobody means, such as a volatility of 20 for 20%.
#pragma once

#include <span>

#include "pricing/monte_carlo/model.hpp"

namespace warpdice::pricing {

/// Each throws InvalidArgument with the likely meaning. Numbers that are not finite are left to the other checks.
void refuse_typing_errors(const Market& market, std::span<const double> dates);
void refuse_typing_errors(const Contract& completed_contract, const Model& model);
void refuse_typing_errors(const LocalVolatility& model);

}  // namespace warpdice::pricing
