// Numbers that the models allow but that nobody means, such as a volatility of 20 for 20%.
#pragma once

#include "warpdice/pricing.hpp"

namespace warpdice::pricing {

/// Each throws InvalidArgument with the likely meaning. A market must have been checked first.
void refuse_typing_errors(const Market& market, double maturity);
void refuse_typing_errors(const Contract& completed_contract, const Market& market, double maturity);
void refuse_typing_errors(const LocalVolatility& model);

}  // namespace warpdice::pricing
