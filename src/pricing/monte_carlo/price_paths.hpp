// Simulated prices as an array.
#pragma once

#include "pricing/workspace.hpp"

namespace warpdice::pricing {

/// What Pricer::simulate does.
void simulate_prices(Workspace& workspace, const Market& market, std::span<const double> dates, Span<double> prices,
                     const Sampling& sampling, std::optional<Span<double>> variances);

}  // namespace warpdice::pricing
