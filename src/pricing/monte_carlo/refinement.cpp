// A pilot prices with some steps and with their halves, on the same Brownian motions. Most of the noise cancels in the
// difference, as in Giles's multilevel method (2008), and what is left measures the bias.
#include "pricing/monte_carlo/refinement.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "pricing/market/market.hpp"
#include "pricing/monte_carlo/estimates.hpp"

namespace warpdice::pricing {
namespace {

/// Without a tolerance, the bias should be below this share of the price.
constexpr double kMaxBias = 0.0015;
/// Halving stops here.
constexpr std::uint32_t kManySteps = 2048;

double longest_step(const TimeGrid& grid) {
  double longest = 0;
  for (std::uint32_t step = 0; step < grid.steps(); ++step) {
    longest = std::max(longest, grid.times()[step + 1] - grid.times()[step]);
  }
  return longest;
}

/// The longest step, over the time in which Heston's variance changes much or the contract ends.
double coarseness_of(const Problem& problem, const TimeGrid& grid) {
  const Market& market = problem.job().market;
  double pace = 1 / problem.maturity();
  for (const Heston& model : market.heston) {
    const double variance =
        std::min(model.v0, model.v0 + (model.theta - model.v0) * (1 - mean_decay(model.kappa * problem.maturity())));
    pace = std::max({pace, model.kappa, variance > 0 ? model.xi * model.xi / variance : HUGE_VAL});
  }
  return longest_step(grid) * pace;
}

}  // namespace

Refinement refine(const Problem& problem,
                  const std::function<std::vector<double>(std::uint32_t, std::uint64_t)>& means_at) {
  if (!problem.needs_steps()) {
    return {};
  }
  const Sampling& sampling = problem.job().sampling;
  const bool is_heston = dynamics_of(problem.job().market) == Dynamics::heston;
  const TimeGrid grid = problem.grid({});
  // Daily dates, say, make Heston's steps so short that a pilot could not measure their bias.
  if (const double coarseness = coarseness_of(problem, grid);
      is_heston && coarseness <= 1.0 / 32 && !problem.watches_every_step() && !sampling.tolerance) {
    return {.share = coarseness / 32};
  }
  if (!problem.can_halve(0)) {
    // A scheme of first order has about this bias, and so many steps make it tiny.
    return {.share = longest_step(grid) / problem.maturity()};
  }
  const std::uint64_t all = max_paths(sampling);
  const std::uint64_t least = 4 * kMinTile * kPilotReplicas;
  const std::uint64_t limit = std::max(sampling.tolerance ? all : all / 2, least);
  std::uint64_t paths = std::max(sampling.tolerance ? 0 : std::bit_floor(all / 8), least);
  std::vector<double> coarse = means_at(0, paths);
  for (std::uint32_t level = 0;;) {
    const std::vector<double> fine = means_at(level + 1, paths);
    std::ranges::transform(fine, coarse, coarse.begin(), std::minus<>());
    const auto [change, noise] = mean_of(coarse);
    // The bias is twice the change in a scheme of first order, and Heston's is nearer to second order.
    const double factor = is_heston && !problem.watches_every_step() ? 1.6 : 2;
    const double error = factor * with_error({0, noise}, change).standard_error;
    const double wanted = sampling.tolerance ? 0.7 * *sampling.tolerance : kMaxBias * std::abs(mean_of(fine).value);
    const bool is_biased = std::abs(change) > 2 * noise;
    if (error <= wanted || (!is_biased && (paths >= limit || sampling.steps))) {
      return {level, error};
    }
    if (!is_biased) {
      paths = std::min(4 * paths, limit);
      coarse = means_at(level, paths);
    } else if (sampling.steps) {
      return {level, error, 0, false};
    } else if (++level; grid.steps() << level >= kManySteps || !problem.can_halve(level)) {
      return {level, error / factor, 0, error / factor <= wanted};
    } else {
      coarse = fine;
    }
  }
}

Estimate with_bias_of_steps(Estimate greek, Estimate change, const Market& market) {
  return with_error(greek, (market.heston.empty() ? 2.5 : 1.6) * without_noise(change));
}

}  // namespace warpdice::pricing
