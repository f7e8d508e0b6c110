#include "pricing/monte_carlo/price_paths.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/checks.hpp"
#include "pricing/market/market.hpp"
#include "pricing/monte_carlo/problem.hpp"
#include "pricing/typing_errors.hpp"
#include "runtime/fail.hpp"

namespace warpdice::pricing {
namespace {

/// There is no payoff to measure a bias by, so the steps are as short as most payoffs need.
std::uint32_t steps_for_paths(const Market& market, double maturity) {
  double in_year = dynamics_of(market) == Dynamics::heston ? 32 : 256;
  for (const Heston& model : market.heston) {
    in_year = std::max(in_year, 8 * model.kappa);
  }
  const double least = dynamics_of(market) == Dynamics::heston ? 32 : 256;
  return static_cast<std::uint32_t>(std::clamp(std::ceil(in_year * maturity), least, 2048.0));
}

void store_observations(Workspace& workspace, const Job& job, Span<double> out, bool are_variances) {
  const auto assets = static_cast<std::uint32_t>(job.market.spots.size());
  const auto write = [=](program::Writer& w) {
    for (std::uint32_t asset = 0; asset < assets; ++asset) {
      w.store(are_variances ? w.observe(paths::kVariance, asset) : w.spot(asset));
    }
  };
  const Problem problem(job, {.events = {{{0}, write}, {{job.dates.begin(), job.dates.end()}, write}}});
  const Timeline timeline = problem.timeline();
  const std::uint64_t width = (job.dates.size() + 1) * assets;
  const program::Program program = problem.link(problem.compiler().compile(program::Form::value), timeline, 0);
  const PointSet points = points_for(job.sampling, timeline.model.dims(), workspace.directions);
  Simulation(workspace, timeline.model, &program, points, {.output = Output{out.data(), 1, width}})
      .sample_until(out.size() / width);
}

}  // namespace

void simulate_prices(Workspace& workspace, const Market& market, std::span<const double> dates, Span<double> prices,
                     const Sampling& sampling, std::optional<Span<double>> variances) {
  max_paths(sampling);
  check_market(market);
  check_dates(dates, market.spots.size());
  refuse_typing_errors(market, dates.back());
  const std::size_t width = (dates.size() + 1) * market.spots.size();
  if (prices.size() % width != 0 || prices.size() / width > std::uint64_t{1} << 32) {
    fail("simulate: the prices must have up to 2^32 paths of {} numbers, for today and each date, got {} numbers",
         width, prices.size());
  }
  if (variances && (market.heston.empty() || variances->size() != prices.size())) {
    fail("simulate: variances need Heston's model, and must have the shape of the prices");
  }
  for (const Span<double>& out : {prices, variances.value_or(prices)}) {
    if (!out.device().shares_memory_with(workspace.device)) {
      fail("simulate: the arrays must be on {}, got one on {}", workspace.device.name(), out.device().name());
    }
  }
  if (prices.empty()) {
    return;
  }
  Sampling own = sampling;
  own.replicas = 1;
  own.steps = sampling.steps.value_or(steps_for_paths(market, dates.back()));
  const Job job{market, dates, Script(), own};
  store_observations(workspace, job, prices, false);
  if (variances) {
    store_observations(workspace, job, *variances, true);
  }
}

}  // namespace warpdice::pricing
