// Estimates from replicas, and whether the sample behind them can be trusted.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "pricing/monte_carlo/simulation.hpp"

namespace warpdice::pricing {

/// The mean of independent values, and the standard error that their spread shows. The error is widened by
/// Student's factor, so that 1.96 of it make a 95% interval however few the values are.
Estimate mean_of(std::span<const double> values);

/// Adds an independent error. Unlike std::hypot, it has the same bits on every machine.
Estimate with_error(Estimate estimate, double error);

/// The size of a mean, less the part of it that its noise explains.
double without_noise(Estimate mean);

/// What one path more or less could change in the price. Replicas of Sobol points can all agree and still be off by so
/// much, where the payoff jumps or grows inside one of their cells.
double resolution_of(const Sample& sample, bool may_jump);

/// Why the sample's spread says too little about its error, if it does.
std::optional<std::string> flaw_of(const Sample& sample);

}  // namespace warpdice::pricing
