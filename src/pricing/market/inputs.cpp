#include "pricing/market/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "pricing/market/market.hpp"

namespace warpdice::pricing {
namespace {

constexpr std::array<std::pair<const char*, double Heston::*>, 5> kHestonParts{{{"v0", &Heston::v0},
                                                                                {"kappa", &Heston::kappa},
                                                                                {"theta", &Heston::theta},
                                                                                {"xi", &Heston::xi},
                                                                                {"rho", &Heston::rho}}};

std::size_t parts_of_model(const Market& market, std::size_t asset) {
  if (dynamics_of(market) == Dynamics::local_volatility) {
    return market.surfaces[asset].volatilities.size();
  }
  return dynamics_of(market) == Dynamics::heston ? kHestonParts.size() : 1;
}

/// The asset whose inputs include the place, and the place's number among them.
std::pair<std::size_t, std::size_t> owner_of(const std::vector<std::size_t>& starts, std::size_t place) {
  const auto start = std::ranges::upper_bound(starts, place) - 1;
  return {static_cast<std::size_t>(start - starts.begin()), place - *start};
}

std::pair<std::size_t, std::size_t> row_and_column(std::size_t number) {
  std::size_t row = 1;
  for (; number >= row; ++row) {
    number -= row;
  }
  return {row, number};
}

/// How far a shift of all the asset's volatilities moves one part of its model.
double share_in_vega(const Market& market, std::size_t asset, std::size_t part) {
  if (dynamics_of(market) != Dynamics::heston) {
    return 1;
  }
  const auto member = kHestonParts.at(part).second;
  return member == &Heston::v0 || member == &Heston::theta ? 2 * std::sqrt(market.heston[asset].*member) : 0;
}

}  // namespace

Inputs::Inputs(const Market& market) : market_(market), size_(market.spots.size()) {
  const std::size_t assets = market.spots.size();
  const auto lay_out = [&](std::vector<std::size_t>& starts, const auto& count_of) {
    starts = {size_};
    for (std::size_t asset = 0; asset < assets; ++asset) {
      starts.push_back(size_ += count_of(asset));
    }
  };
  lay_out(models_, [&](std::size_t asset) { return parts_of_model(market, asset); });
  size_ += rates_of(market).rates().size();
  lay_out(yields_, [&](std::size_t asset) { return yields_of(market, asset).rates().size(); });
  lay_out(cash_, [&](std::size_t asset) {
    return market.cash_dividends.empty() ? 0 : market.cash_dividends[asset].times.size();
  });
  size_ += assets <= kMaxAssetsForCorrelations ? assets * (assets - 1) / 2 : 0;
}

std::string Inputs::name_of(std::size_t place) const {
  if (place < models_.front()) {
    return fmt::format("spots[{}]", place);
  }
  if (place < models_.back()) {
    const auto [asset, part] = owner_of(models_, place);
    if (dynamics_of(market_) == Dynamics::local_volatility) {
      const std::size_t levels = market_.surfaces[asset].levels.size();
      return fmt::format("surface[{}].volatilities[{}][{}]", asset, part / levels, part % levels);
    }
    return dynamics_of(market_) == Dynamics::heston ? fmt::format("heston[{}].{}", asset, kHestonParts.at(part).first)
                                                    : fmt::format("volatilities[{}]", asset);
  }
  if (place < yields_.front()) {
    return market_.rate_curve ? fmt::format("rate.rates[{}]", place - rate(0)) : "rate";
  }
  if (place < yields_.back()) {
    const auto [asset, node] = owner_of(yields_, place);
    return market_.dividend_curves.empty() ? fmt::format("dividends[{}]", asset)
                                           : fmt::format("dividends[{}].rates[{}]", asset, node);
  }
  if (place < cash_.back()) {
    const auto [asset, number] = owner_of(cash_, place);
    return fmt::format("cash_dividends[{}].amounts[{}]", asset, number);
  }
  const auto [row, column] = row_and_column(place - cash_.back());
  return fmt::format("correlations[{}][{}]", row, column);
}

Market Inputs::changed(std::size_t place, double change) const {
  Market market = market_;
  const std::size_t assets = market.spots.size();
  if (place < models_.front()) {
    market.spots[place] += change;
  } else if (place < models_.back()) {
    const auto [asset, part] = owner_of(models_, place);
    if (dynamics_of(market) == Dynamics::heston) {
      market.heston[asset].*kHestonParts.at(part).second += change;
    } else {
      (market.surfaces.empty() ? market.volatilities[asset] : market.surfaces[asset].volatilities[part]) += change;
    }
  } else if (place < yields_.front()) {
    (market.rate_curve ? market.rate_curve->rates[place - rate(0)] : market.rate) += change;
  } else if (place < yields_.back()) {
    const auto [asset, node] = owner_of(yields_, place);
    market.dividends.resize(market.dividend_curves.empty() ? assets : 0);
    (market.dividends.empty() ? market.dividend_curves[asset].rates[node] : market.dividends[asset]) += change;
  } else if (place < cash_.back()) {
    const auto [asset, number] = owner_of(cash_, place);
    market.cash_dividends[asset].amounts[number] += change;
  } else {
    const auto [row, column] = row_and_column(place - cash_.back());
    market.correlations.resize(assets * assets);
    for (std::size_t asset = 0; asset < assets; ++asset) {
      market.correlations[asset * assets + asset] = 1;
    }
    market.correlations[row * assets + column] += change;
    market.correlations[column * assets + row] += change;
  }
  return market;
}

void Inputs::report(std::span<const Gradient> gradients,
                    const std::function<Estimate(std::span<const double>)>& estimate_of, Valuation& valuation) const {
  std::vector<double> values(gradients.size());
  const auto combined = [&](std::size_t first, std::size_t end, const auto& weight_of) {
    std::ranges::transform(gradients, values.begin(), [&](const Gradient& gradient) {
      double sum = 0;
      for (std::size_t place = first; place < end; ++place) {
        const double weight = weight_of(place - first);
        sum += weight == 0 ? 0 : weight * gradient[place];
      }
      return sum;
    });
    return estimate_of(values);
  };
  const auto one = [](std::size_t /*part*/) { return 1.0; };
  for (std::size_t asset = 0; asset < market_.spots.size(); ++asset) {
    valuation.deltas.push_back(combined(spot(asset), spot(asset) + 1, one));
    valuation.vegas.push_back(combined(models_[asset], models_[asset + 1],
                                       [&](std::size_t part) { return share_in_vega(market_, asset, part); }));
  }
  valuation.rho = combined(rate(0), yields_.front(), one);
  const bool are_vegas_all = dynamics_of(market_) == Dynamics::black_scholes;
  for (std::size_t place = are_vegas_all ? rate(0) : model(0); place < size_; ++place) {
    if (!std::isnan(gradients.front()[place])) {
      valuation.sensitivities.push_back({name_of(place), combined(place, place + 1, one)});
    }
  }
}

}  // namespace warpdice::pricing
