// The local-volatility PDE as users call it: prices with their errors, implied volatilities and warnings.
#pragma once

#include "pricing/workspace.hpp"

namespace warpdice::pricing {

/// What Pricer::price does for the PDE.
Smile smile_of(Workspace& workspace, const LocalVolatility& model, std::span<const double> strikes, Right right,
               const std::optional<Grid>& grid);

}  // namespace warpdice::pricing
