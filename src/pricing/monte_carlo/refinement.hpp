// The choice of the time steps, and the error that they leave in the price.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "pricing/monte_carlo/problem.hpp"

namespace warpdice::pricing {

struct Refinement {
  /// How often the problem's steps are halved.
  std::uint32_t level = 0;
  /// The error is this, plus that share of the price.
  double error = 0, share = 0;
  /// False if the steps stopped at their limit, or were given, and their error is larger than wanted.
  bool is_fine_enough = true;
};

/// A pilot has these, however many the price has.
inline constexpr std::uint32_t kPilotReplicas = 32;

/// means_at(level, paths) gives the means of the pilot's replicas.
Refinement refine(const Problem& problem,
                  const std::function<std::vector<double>(std::uint32_t level, std::uint64_t paths)>& means_at);

/// Adds the bias of the time steps to a Greek's error. `change` is what halving the steps does to that Greek.
Estimate with_bias_of_steps(Estimate greek, Estimate change, const Market& market);

}  // namespace warpdice::pricing
