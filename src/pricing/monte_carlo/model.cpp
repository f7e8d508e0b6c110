#include "pricing/monte_carlo/model.hpp"

#include <algorithm>
#include <cmath>

#include "warpdice/kernel/maths.hpp"

namespace warpdice::pricing {
namespace {

/// The last date first, and then ever finer midpoints, so that Sobol's best dimensions carry most of the variance
/// (Moskowitz and Caflisch 1996).
std::vector<BridgeStep> bridge_over(const std::vector<double>& times) {
  const auto last = static_cast<std::uint32_t>(times.size() - 1);
  std::vector<BridgeStep> steps{{last, 0, 0, std::sqrt(times[last]), 0, 0}};
  std::vector<std::pair<std::uint32_t, std::uint32_t>> gaps{{0, last}};
  for (std::size_t k = 0; k < gaps.size(); ++k) {
    const auto [left, right] = gaps[k];
    if (const std::uint32_t middle = (left + right) / 2; middle != left) {
      const double before = times[middle] - times[left];
      const double after = times[right] - times[middle];
      const double gap = times[right] - times[left];
      steps.push_back({middle, left, right, std::sqrt(before * (after / gap)), after / gap, before / gap});
      gaps.emplace_back(left, middle);
      gaps.emplace_back(middle, right);
    }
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

}  // namespace

double Model::total_volatility() const {
  return std::ranges::max(std::span(volatilities).first(assets())) * std::sqrt(times.back());
}

Model model_of(const Market& market, std::span<const double> dates, Points points) {
  Model model;
  model.has_constant_volatilities = true;
  model.spots = market.spots;
  model.times.resize(dates.size() + 1);
  std::ranges::copy(dates, model.times.begin() + 1);
  for (const double time : model.times) {
    model.discounts.push_back(kernel::exp(-market.rate * time));
  }
  model.factor = correlation_factor(market);
  model.bridge = points == Points::sobol ? bridge_over(model.times) : walk_over(model.times);
  model.volatilities.resize(model.dims());
  model.drifts.resize(model.dims());
  for (std::size_t asset = 0; asset < model.assets(); ++asset) {
    set_volatility(model, market, asset, market.volatilities[asset]);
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

void set_volatility(Model& model, const Market& market, std::size_t asset, double volatility) {
  const double growth =
      market.rate - (market.dividends.empty() ? 0 : market.dividends[asset]) - volatility * volatility / 2;
  for (std::size_t date = 0; date < model.dates(); ++date) {
    model.volatilities[date * model.assets() + asset] = volatility;
    model.drifts[date * model.assets() + asset] = growth * (model.times[date + 1] - model.times[date]);
  }
}

}  // namespace warpdice::pricing
