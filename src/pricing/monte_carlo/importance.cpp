#include "pricing/monte_carlo/importance.hpp"

#include <algorithm>

#include "pricing/monte_carlo/design_points.hpp"
#include "pricing/terms.hpp"

namespace warpdice::pricing {
namespace {

/// Above this variance of its logarithm, a price's tail is too heavy for an honest standard error.
constexpr double kHeavyVariance = 1;

struct Cell {
  std::uint32_t date, asset;
};

bool cannot_pay(const Option& option) {
  const bool is_call = option.right == Right::call;
  const Knock fatal = is_call ? Knock::up_and_out : Knock::down_and_out;
  return option.quantity == 0 ||
         (option.barrier && option.barrier->knock == fatal &&
          (is_call ? option.barrier->level <= option.strike : option.barrier->level >= option.strike));
}

/// Whether the payoff may grow without bound as this asset's price does. `option` is null for a user's payoff or
/// script.
bool grows_with(const Option* option, std::uint32_t asset) {
  if (option == nullptr) {
    return true;
  }
  const bool is_call = option->right == Right::call;
  if (option->barrier && option->barrier->knock == (is_call ? Knock::up_and_out : Knock::down_and_out)) {
    return false;
  }
  return is_call ? option->weights[asset] > 0 : option->weights[asset] < 0;
}

/// The prices with heavy tails that the payoff grows with. Of one asset's dates, it takes the last, and then each that
/// has `variance_gap` less variance than the one taken before it.
std::vector<Cell> heavy_prices(const Model& model, const Option* option, double variance_gap) {
  const std::uint32_t first_date =
      option != nullptr && option->average == Average::none && option->exercise == Exercise::european ? model.dates()
                                                                                                      : 1;
  std::vector<Cell> cells;
  for (std::uint32_t asset = 0; asset < model.assets(); ++asset) {
    double ceiling = HUGE_VAL;
    for (std::uint32_t date = model.dates(); date >= first_date && grows_with(option, asset); --date) {
      const double variance = model.volatilities[asset] * model.volatilities[asset] * model.times[date];
      if (variance > kHeavyVariance && variance <= ceiling) {
        cells.push_back({date - 1, asset});
        ceiling = variance - variance_gap;
      }
    }
  }
  return cells;
}

/// Adds the measure that has each heavy price as its numeraire. The mixture's density then grows as fast as the prices
/// do, which bounds the weighted payoff.
void add_share_measures(const Model& model, const Option* option, std::uint32_t replicas, std::vector<Tilt>& tilts) {
  for (const double variance_gap : {2.0, 4.0, 8.0, HUGE_VAL}) {
    const std::vector<Cell> cells = heavy_prices(model, option, variance_gap);
    if (can_mix(model, tilts.size() + cells.size(), replicas)) {
      for (const Cell cell : cells) {
        std::vector<double> coefficients(model.dims());
        coefficients[cell.date * model.assets() + cell.asset] = model.volatilities[cell.asset];
        tilts.push_back(tilt_of(model, std::move(coefficients)));
      }
      return;
    }
  }
}

}  // namespace

Importance importance_for(const Model& model, const Contract& contract, std::uint32_t replicas) {
  if (const auto* const note = std::get_if<Autocallable>(&contract)) {
    // A note is bounded, and pays something on every path.
    return {{}, note->notional == 0};
  }
  const auto* const option = std::get_if<Option>(&contract);
  if (option != nullptr && cannot_pay(*option)) {
    return {{}, true};
  }
  const paths::Process process = model.process.kind;
  const bool is_lognormal =
      model.is_plain() || (process == paths::Process::lognormal && model.process.dividends.empty());
  if (!is_lognormal || model.steps() != model.dates() || model.steps() == 0) {
    return {};
  }
  DesignPoints rare;
  if (option != nullptr) {
    // A path can touch a continuous barrier between its dates, which the search does not know.
    Option searched = *option;
    if (option->barrier && option->barrier->watch == Monitoring::continuously && is_in(option->barrier->knock)) {
      searched.barrier.reset();
    }
    rare = design_points_of(model, searched);
  }
  if (!can_mix(model, rare.tilts.size(), replicas)) {
    rare.tilts.clear();
  }
  add_share_measures(model, option, replicas, rare.tilts);
  return {mixture_of(model, std::move(rare.tilts)), rare.is_out_of_reach};
}

}  // namespace warpdice::pricing
