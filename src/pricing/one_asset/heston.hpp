// One solve in Heston's model, on the host.
#pragma once

#include "pricing/one_asset/problem.hpp"
#include "warpdice/device.hpp"
#include "warpdice/pricing/market.hpp"

namespace warpdice::pricing::one_asset {

struct HestonSolution {
  Solution solution;
  /// What the PDE's terms in the variance add to theta.
  double theta_of_variance;
};

/// The nodes of the variance are fitted to `for_nodes`, so that they can stay while the model changes a little.
HestonSolution solve_heston(const Problem& problem, const Heston& model, const Heston& for_nodes, uint32_t level,
                            Isa isa);

}  // namespace warpdice::pricing::one_asset
