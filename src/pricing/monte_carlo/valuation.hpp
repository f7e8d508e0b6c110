// Prices, their standard errors and their greeks, from the means of replicas.
#pragma once

#include "pricing/workspace.hpp"

namespace warpdice::pricing {

/// What Pricer::price does.
Valuation simulate(Workspace& workspace, const Market& market, std::span<const double> dates, const Contract& contract,
                   const Sampling& sampling);

/// The paths of the price, or their limit with a tolerance. It checks the sampling.
std::uint64_t max_paths(const Sampling& sampling);

}  // namespace warpdice::pricing
