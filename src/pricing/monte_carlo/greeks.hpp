// Deltas and vegas, as differences of prices on the same random numbers.
#pragma once

#include "pricing/monte_carlo/simulation.hpp"

namespace warpdice::pricing {

/// Fills in the valuation's Greeks, on the paths of `sample`, which is the sample of its price. The model is the
/// market's, and the contract is completed.
void add_greeks(Workspace& workspace, const Market& market, Model model, const Contract& contract,
                const PointSet& points, const Sample& sample, Valuation& valuation);

}  // namespace warpdice::pricing
