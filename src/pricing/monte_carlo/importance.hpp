// The choice of the measure that a job's paths are drawn from.
#pragma once

#include "pricing/monte_carlo/model.hpp"

namespace warpdice::pricing {

struct Importance {
  Mixture mixture;
  /// The contract cannot pay, so a sample in which no path does is right.
  bool is_worthless = false;
};

/// An ordinary job keeps the pricing measure. Others get tilts towards the paths that carry their value: those that pay
/// at all, where that is rare, and those with huge prices, where the volatility is high. The contract is completed.
/// Only lognormal prices get tilts.
Importance importance_for(const Model& model, const Contract& contract, std::uint32_t replicas);

}  // namespace warpdice::pricing
