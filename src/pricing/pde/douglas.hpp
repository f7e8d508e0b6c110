// Prices on an evenly spaced grid, by Douglas's ADI scheme on the workspace's device.
#pragma once

#include "pricing/pde/mesh.hpp"
#include "pricing/workspace.hpp"

namespace warpdice::pricing {

/// Checks the strikes.
std::vector<double> solve(Workspace& workspace, const Mesh& mesh, std::span<const double> strikes, Right right);

}  // namespace warpdice::pricing
