#include "pricing/monte_carlo/model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "pricing/market/market.hpp"
#include "warpdice/kernel/maths.hpp"

namespace warpdice::pricing {
namespace {

/// Halves the gaps between the places, and then all of their halves, and so on.
void bisect(const std::vector<double>& times, std::span<const std::uint32_t> places,
            std::vector<std::pair<std::uint32_t, std::uint32_t>> gaps, std::vector<BridgeStep>& steps) {
  for (std::size_t k = 0; k < gaps.size(); ++k) {
    const auto [first, last] = gaps[k];
    if (const std::uint32_t middle = (first + last) / 2; middle != first) {
      const double before = times[places[middle]] - times[places[first]];
      const double after = times[places[last]] - times[places[middle]];
      const double gap = before + after;
      steps.push_back(
          {places[middle], places[first], places[last], std::sqrt(before * (after / gap)), after / gap, before / gap});
      gaps.emplace_back(first, middle);
      gaps.emplace_back(middle, last);
    }
  }
}

/// The last time first, and then ever finer midpoints, so that Sobol's best dimensions carry most of the variance
/// (Moskowitz and Caflisch 1996). Each level of a grid adds its points after those of the level before, so that all
/// levels follow the same motions.
std::vector<BridgeStep> bridge_over(const TimeGrid& grid) {
  const std::vector<double>& times = grid.times();
  const std::vector<std::uint32_t>& coarse = grid.coarse_places();
  std::vector<BridgeStep> steps{{grid.steps(), 0, 0, std::sqrt(times.back() - times.front()), 0, 0}};
  bisect(times, coarse, {{0, static_cast<std::uint32_t>(coarse.size() - 1)}}, steps);
  if (steps.size() < grid.steps()) {
    std::vector<std::uint32_t> all(times.size());
    std::iota(all.begin(), all.end(), 0U);
    std::vector<std::pair<std::uint32_t, std::uint32_t>> gaps;
    for (std::size_t k = 1; k < coarse.size(); ++k) {
      gaps.emplace_back(coarse[k - 1], coarse[k]);
    }
    bisect(times, all, std::move(gaps), steps);
  }
  return steps;
}

std::vector<BridgeStep> walk_over(const std::vector<double>& times) {
  std::vector<BridgeStep> steps;
  for (std::uint32_t date = 1; date < times.size(); ++date) {
    steps.push_back({date, date - 1, 0, std::sqrt(times[date] - times[date - 1]), 1, 0});
  }
  return steps;
}

void add_steps(const Market& market, const std::vector<double>& times, Model& model) {
  const std::size_t assets = model.assets();
  model.volatilities.resize(assets * (times.size() - 1));
  model.drifts.resize(model.volatilities.size());
  const ZeroRates rates = rates_of(market);
  for (std::size_t asset = 0; asset < assets; ++asset) {
    const ZeroRates yields = yields_of(market, asset);
    const double volatility = market.volatilities.empty() ? 0 : market.volatilities[asset];
    const auto growth_until = [&](double time) {
      return rates.until(time) - yields.until(time) - volatility * volatility / 2 * time;
    };
    double before = growth_until(times.front());
    for (std::size_t step = 0; step + 1 < times.size(); ++step) {
      const double after = growth_until(times[step + 1]);
      model.volatilities[step * assets + asset] = volatility;
      model.drifts[step * assets + asset] = after - before;
      before = after;
    }
  }
}

}  // namespace

Model model_of(const Market& market, std::span<const double> dates, Points points) {
  const TimeGrid grid(dates);
  return model_of(market, grid, grid.coarse_places(), points == Points::sobol, true);
}

Model model_of(const Market& market, const TimeGrid& grid, std::vector<std::uint32_t> step_ends, bool has_bridge,
               bool may_be_plain) {
  Model model;
  model.has_constant_volatilities = true;
  model.spots = market.spots;
  const ZeroRates rates = rates_of(market);
  for (const std::uint32_t end : step_ends) {
    model.times.push_back(grid.times()[end]);
    model.discounts.push_back(kernel::exp(rates.until(model.times.front()) - rates.until(model.times.back())));
  }
  model.factor = correlation_factor(market);
  model.total_volatility = total_volatility(market, model.times.back());
  const bool is_lognormal = dynamics_of(market) == Dynamics::black_scholes;
  if (grid.steps() > 0) {
    model.bridge = has_bridge ? bridge_over(grid) : walk_over(grid.times());
  }
  add_steps(market, grid.times(), model);
  const bool has_step_to_each_date =
      step_ends.size() == grid.times().size() && std::ranges::adjacent_find(step_ends) == step_ends.end();
  if (!may_be_plain || !is_lognormal || !grid.dividend_places().empty() || !has_step_to_each_date) {
    model.process = process_of(market, grid, std::move(step_ends));
  }
  return model;
}

std::vector<double> drifts_from_today(const Model& model) {
  std::vector<double> drifts = model.drifts;
  for (std::size_t cell = model.assets(); cell < drifts.size(); ++cell) {
    drifts[cell] += drifts[cell - model.assets()];
  }
  return drifts;
}

}  // namespace warpdice::pricing
