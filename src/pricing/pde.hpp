// Prices under the local-volatility model.
#pragma once

#include "pricing/engine.hpp"
#include "pricing/mesh.hpp"

namespace warpdice::pricing {

/// Checks the strikes.
std::vector<double> solve(Engine& engine, const Mesh& mesh, std::span<const double> strikes, Right right);

}  // namespace warpdice::pricing
