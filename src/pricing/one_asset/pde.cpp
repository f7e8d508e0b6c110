#include "pricing/one_asset/pde.hpp"

#include <memory>

#include "pricing/market/market.hpp"
#include "pricing/one_asset/batch.hpp"
#include "pricing/one_asset/greeks.hpp"
#include "pricing/one_asset/refinement.hpp"
#include "pricing/terms.hpp"

namespace warpdice::pricing {
namespace one_asset {
namespace {

/// Below this total volatility, rounding spoils the differences that the Greeks come from.
constexpr double kMinVolatilityOfGreeks = 1e-5;

/// Each costs a solve of its own.
constexpr std::size_t kMaxInputsInHeston = 64;

/// Monte Carlo takes one exact step to each date of such a job. That is quicker on a GPU or on many cores, and its
/// importance sampling keeps small prices accurate. The choice must not depend on the device.
bool suits_monte_carlo(const Market& market, const Option& option, double maturity) {
  return option.exercise == Exercise::european && option.barrier && option.barrier->watch == Monitoring::on_dates &&
         dynamics_of(market) == Dynamics::black_scholes && !market.rate_curve && market.dividend_curves.empty() &&
         !pays_cash_until(market, maturity);
}

/// Each round solves the next grids of all jobs that want them.
void refine_together(Workspace& workspace, std::span<const std::unique_ptr<Refinement>> refinements) {
  for (;;) {
    std::vector<Solve> solves;
    std::vector<Refinement*> owners;
    for (const std::unique_ptr<Refinement>& refinement : refinements) {
      for (uint32_t k = 0; k < refinement->levels_wanted(); ++k) {
        solves.push_back({&refinement->setup(), refinement->next_level() + k});
        owners.push_back(refinement.get());
      }
    }
    if (solves.empty()) {
      return;
    }
    const std::vector<Solution> solutions = solve_all(workspace, solves);
    for (std::size_t k = 0; k < solves.size(); ++k) {
      owners[k]->add(solutions[k]);
    }
    workspace.report(solves.size());
  }
}

Outcome outcome_of(const Job& job, const Refinement& refinement, const Device& host) {
  Outcome outcome = refinement.outcome();
  if (outcome.valuation && job.sampling.greeks) {
    std::vector<Derivatives> grids = derivatives_for(job, refinement.setup(), refinement.next_level() - 1, host);
    if (grids.empty()) {
      return {.failure = "price: the PDE has too many dates to keep for its Greeks; leave the method out"};
    }
    report_greeks(job, refinement.setup(), std::move(grids), *outcome.valuation);
  }
  return outcome;
}

}  // namespace
}  // namespace one_asset

std::optional<std::string_view> why_no_pde(const Job& job) {
  const auto* const option = std::get_if<Option>(&job.contract);
  if (option == nullptr) {
    return "a note, a script or a payoff of your own";
  }
  if (job.market.spots.size() > 1) {
    return "several assets";
  }
  if (option->average != Average::none) {
    return "an average";
  }
  const double maturity = job.dates.back();
  if (maturity == 0 || option->weights[0] == 0) {
    return "a maturity or a weight of 0";
  }
  if (dynamics_of(job.market) == Dynamics::heston) {
    if (option->barrier && is_in(option->barrier->knock) && option->barrier->watch == Monitoring::continuously) {
      return "a continuous knock-in barrier in Heston's model";
    }
    if (total_volatility(job.market, maturity) < one_asset::kMinVolatilityOfGreeks) {
      return "Heston's model without variance";
    }
    if (job.sampling.greeks && Inputs(job.market).size() > one_asset::kMaxInputsInHeston) {
      return "Greeks by so many inputs in Heston's model";
    }
  }
  if (job.sampling.greeks && total_volatility(job.market, maturity) < one_asset::kMinVolatilityOfGreeks) {
    return "Greeks at a volatility of 0";
  }
  if (job.sampling.method == Method::automatic && one_asset::suits_monte_carlo(job.market, *option, maturity)) {
    return "a barrier on dates unless it is asked to";
  }
  return std::nullopt;
}

std::vector<Outcome> price_by_pde(Workspace& workspace, std::span<const Job> jobs) {
  const Device host = host_of(workspace);
  std::vector<std::unique_ptr<one_asset::Refinement>> refinements(jobs.size());
  for_each_task(host, jobs.size(),
                [&](std::size_t k) { refinements[k] = std::make_unique<one_asset::Refinement>(jobs[k]); });
  one_asset::refine_together(workspace, refinements);
  std::vector<Outcome> outcomes(jobs.size());
  for_each_task(host, jobs.size(), [&](std::size_t k) {
    outcomes[k] = one_asset::outcome_of(jobs[k], *refinements[k], host);
    refinements[k].reset();
  });
  return outcomes;
}

}  // namespace warpdice::pricing
