// Prices, their standard errors and their greeks, from the means of replicas.
#pragma once

#include "pricing/job.hpp"
#include "pricing/workspace.hpp"

namespace warpdice::pricing {

Valuation price_by_monte_carlo(Workspace& workspace, const Job& job);

}  // namespace warpdice::pricing
