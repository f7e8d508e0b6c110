#include "pricing/one_asset/greeks.hpp"

#include "pricing/host_threads.hpp"
#include "pricing/market/market.hpp"
#include "pricing/one_asset/extrapolation.hpp"
#include "pricing/one_asset/heston.hpp"

namespace warpdice::pricing::one_asset {
namespace {

/// Greeks converge more slowly than the price, above all beside an exercise boundary.
constexpr uint32_t kMinLevelOfGreeks = 4, kLevelBesideBoundary = 6;

double variance_today(const Market& market) {
  if (dynamics_of(market) == Dynamics::heston) {
    return market.heston[0].v0;
  }
  const double volatility = market.surfaces.empty()
                                ? market.volatilities[0]
                                : volatility_at(market.surfaces[0], 0, kernel::log(market.spots[0]));
  return volatility * volatility;
}

/// Forward differences on the coarsest grids. Their nodes stay as they are, so a tiny step gives no noise.
std::vector<Derivatives> differences_in_heston(const Job& job, const Setup& setup, const Device& host) {
  constexpr double kStep = 1e-7;
  const Inputs inputs(job.market);
  std::vector<Derivatives> grids(kGrids, {{}, Inputs::Gradient(inputs.size())});
  // The place of the spot, whose derivative comes from the grid, stands for the market as it is.
  const auto step_of = [&](std::size_t place) {
    return place < inputs.cash(0, 0) ? kStep : kStep * job.market.spots[0];
  };
  for_each_task(host, inputs.size(), [&](std::size_t place) {
    const Market market = inputs.changed(place, place == Inputs::spot(0) ? 0 : step_of(place));
    const Setup changed({market, job.dates, job.contract, job.sampling}, false);
    Problem problem = changed.problem();
    problem.spacing = setup.problem().spacing;
    for (uint32_t level = 0; level < kGrids; ++level) {
      const HestonSolution found = solve_heston(problem, market.heston[0], job.market.heston[0], level, host.isa());
      grids[level].gradient[place] = found.solution.value;
      if (place == Inputs::spot(0)) {
        grids[level].solution = found.solution;
        grids[level].theta_of_variance = found.theta_of_variance;
      }
    }
  });
  for (Derivatives& grid : grids) {
    for (std::size_t place = 0; place < inputs.size(); ++place) {
      grid.gradient[place] = (grid.gradient[place] - grid.solution.value) / step_of(place);
    }
  }
  return grids;
}

}  // namespace

std::vector<Derivatives> derivatives_for(const Job& job, const Setup& setup, uint32_t level, const Device& host) {
  if (setup.heston() != nullptr) {
    return differences_in_heston(job, setup, host);
  }
  level = std::max(level, kMinLevelOfGreeks);
  while (setup.work_at(level) > kMaxWorkOfAdjoint) {
    if (level-- < kGrids) {
      return {};
    }
  }
  std::vector<Derivatives> grids;
  for (uint32_t next = level + 1 - kGrids;
       next <= level || (grids.back().solution.gamma_jump > 0 && next <= kLevelBesideBoundary &&
                         setup.work_at(next) <= kMaxWorkOfAdjoint);
       ++next) {
    grids.push_back(differentiate(job.market, setup, next, host.isa()));
  }
  return grids;
}

void report_greeks(const Job& job, const Setup& setup, std::vector<Derivatives> grids, Valuation& valuation) {
  const Problem& problem = setup.problem();
  const double spot = job.market.spots[0];
  const double variance = variance_today(job.market);
  const double rate = problem.segments[0].rate.at(0);
  const double drift = rate - problem.segments[0].yield.at(0);
  const bool is_taken_today =
      !problem.is_american && setup.may_exercise_today() && problem.payoff.at(1) > grids.back().solution.value;
  std::vector<double> thetas;
  std::vector<Inputs::Gradient> gradients;
  std::vector<double> gammas;
  for (auto& [solution, gradient, theta] : grids) {
    theta += rate * solution.value - drift * solution.delta - variance / 2 * solution.gamma;
    if (is_taken_today || grids.back().solution.is_exercised) {
      std::ranges::fill(gradient, 0);
      solution.delta = problem.payoff.slope;
      solution.gamma = theta = 0;
    }
    gradient[Inputs::spot(0)] = solution.delta / spot;
    gradients.push_back(std::move(gradient));
    gammas.push_back(solution.gamma);
    thetas.push_back(theta);
  }

  // No grid knows on which side of an exercise boundary a spot beside it lies.
  const Solution& finest = grids.back().solution;
  const double kink = finest.gamma_jump * finest.spacing;
  const double size = 1 + std::abs(finest.value);
  const double time = std::max(problem.maturity(), 1.0);
  const auto scaled = [&](std::span<const double> values, double scale, double allowance) {
    const Estimate estimate = extrapolated_greek(values);
    return Estimate{estimate.value * scale * setup.unit(),
                    (estimate.standard_error + allowance) * scale * std::abs(setup.unit())};
  };
  const Inputs inputs(job.market);
  const double slack = (kink + 1e-7 * size) * time;
  inputs.report(gradients, [&](auto values) { return scaled(values, 1, slack); }, valuation);
  const auto by_price = [&](std::size_t place, double allowance) {
    std::vector<double> values(gradients.size());
    std::ranges::transform(gradients, values.begin(), [&](const auto& gradient) { return gradient[place] * spot; });
    return scaled(values, 1 / spot, allowance);
  };
  // The spot and the cash dividends, which come last, are prices, so their allowances have another scale.
  for (std::size_t place = inputs.cash(0, 0); place < inputs.size(); ++place) {
    valuation.sensitivities[valuation.sensitivities.size() + place - inputs.size()].derivative = by_price(place, slack);
  }

  const double width = problem.spacing.width;
  valuation.deltas = {by_price(Inputs::spot(0), kink / 2 + 1e-8 + 1e-11 * size / width)};
  if (job.sampling.gamma_and_theta) {
    const double allowance = finest.gamma_jump + 1e-8 + 1e-10 * size / (width * width);
    valuation.gammas = {scaled(gammas, 1 / (spot * spot), allowance)};
    valuation.theta = scaled(thetas, 1, variance / 2 * allowance + 1e-8 * size);
  }
}

}  // namespace warpdice::pricing::one_asset
