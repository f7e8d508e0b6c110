// The two ways to Monte Carlo's Greeks.
#pragma once

#include <span>

#include "pricing/monte_carlo/problem.hpp"

namespace warpdice::pricing {

/// How the price was found.
struct Priced {
  const Problem& problem;
  std::uint32_t level;
  const Model& model;
  Payments payments;
  std::span<const double> policy;
  const Sample& sample;
  /// The error that the time steps cause in the price.
  double step_error;
  /// Whether a pilot with halved steps should measure their bias in each Greek too.
  bool measures_steps;
};

/// By the adjoint of the contract's program.
void add_adjoint_greeks(Workspace& workspace, const Priced& priced, Valuation& valuation);

/// By differences of prices on the same random numbers, for what has no adjoint.
void add_greeks_by_differences(Workspace& workspace, const Priced& priced, Valuation& valuation);

}  // namespace warpdice::pricing
