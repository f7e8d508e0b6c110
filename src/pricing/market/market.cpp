#include "pricing/market/market.hpp"

#include <algorithm>
#include <cmath>

#include "warpdice/kernel/maths.hpp"

namespace warpdice::pricing {

std::array<ZeroRates::Weight, 2> ZeroRates::weights_at(double time) const {
  const auto later = static_cast<std::size_t>(std::ranges::upper_bound(times_, time) - times_.begin());
  if (later == 0 || later == times_.size()) {
    const std::size_t node = later == 0 ? 0 : later - 1;
    return {{{node, time}, {node, 0}}};
  }
  const double share = (time - times_[later - 1]) / (times_[later] - times_[later - 1]);
  return {{{later - 1, time * (1 - share)}, {later, time * share}}};
}

double ZeroRates::until(double time) const {
  const auto [first, second] = weights_at(time);
  return first.weight * rates_[first.node] + second.weight * rates_[second.node];
}

ZeroRates rates_of(const Market& market) {
  return market.rate_curve ? ZeroRates(*market.rate_curve) : ZeroRates(market.rate);
}

ZeroRates yields_of(const Market& market, std::size_t asset) {
  static constexpr double kNone = 0;
  if (!market.dividend_curves.empty()) {
    return ZeroRates(market.dividend_curves[asset]);
  }
  return market.dividends.empty() ? ZeroRates(kNone) : ZeroRates(market.dividends[asset]);
}

bool pays_cash_until(const Market& market, double time) {
  for (const CashDividends& cash : market.cash_dividends) {
    for (std::size_t k = 0; k < cash.times.size() && cash.times[k] <= time; ++k) {
      if (cash.amounts[k] > 0) {
        return true;
      }
    }
  }
  return false;
}

std::size_t row_at(const Surface& surface, double time) {
  return static_cast<std::size_t>(std::lower_bound(surface.times.begin(), surface.times.end() - 1, time) -
                                  surface.times.begin());
}

double volatility_at(const Surface& surface, std::size_t row, double log_price) {
  const std::span levels(surface.levels);
  const std::span values = std::span(surface.volatilities).subspan(row * levels.size(), levels.size());
  const auto above =
      static_cast<std::size_t>(std::ranges::upper_bound(levels, kernel::exp(log_price)) - levels.begin());
  if (above == 0 || above == levels.size()) {
    return above == 0 ? values.front() : values.back();
  }
  const double low = kernel::log(levels[above - 1]);
  const double share = (log_price - low) / (kernel::log(levels[above]) - low);
  return values[above - 1] + share * (values[above] - values[above - 1]);
}

double typical_volatility(const Market& market, std::size_t asset, double maturity) {
  if (dynamics_of(market) == Dynamics::black_scholes) {
    return market.volatilities[asset];
  }
  if (dynamics_of(market) == Dynamics::heston) {
    const Heston& model = market.heston[asset];
    const double share = mean_decay(model.kappa * maturity);
    return std::sqrt(model.v0 * share + model.theta * (1 - share));
  }
  const Surface& surface = market.surfaces[asset];
  const std::size_t last = row_at(surface, maturity);
  double variance = 0;
  for (std::size_t row = 0; row <= last; ++row) {
    const double span = (row == last ? maturity : surface.times[row]) - (row == 0 ? 0 : surface.times[row - 1]);
    const double volatility = volatility_at(surface, row, kernel::log(market.spots[asset]));
    variance += volatility * volatility * (maturity > 0 ? span / maturity : 1);
  }
  return std::sqrt(variance);
}

double total_volatility(const Market& market, double maturity) {
  double largest = 0;
  for (std::size_t asset = 0; asset < market.spots.size(); ++asset) {
    largest = std::max(largest, typical_volatility(market, asset, maturity));
  }
  return largest * std::sqrt(maturity);
}

double mean_decay(double x) {
  if (x > 0.25) {
    return (1 - kernel::exp(-x)) / x;
  }
  double sum = 1;
  for (int power = 14; power > 1; --power) {
    sum = 1 - sum * x / power;
  }
  return sum;
}

}  // namespace warpdice::pricing
