// Seeded options on one asset, over realistic ranges and out to their edges.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "warpdice/pricing.hpp"

namespace warpdice::testing {

class OptionMaker {
 public:
  explicit OptionMaker(std::uint64_t seed) : state_(seed) {}

  /// By Steele, Lea and Flood's SplitMix64, which unlike the standard distributions is the same everywhere.
  double uniform(double low = 0, double high = 1) {
    std::uint64_t word = state_ += 0x9e3779b97f4a7c15U;
    word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9U;
    word = (word ^ (word >> 27)) * 0x94d049bb133111ebU;
    return low + (high - low) * static_cast<double>((word ^ (word >> 31)) >> 11) * 0x1p-53;
  }

  double log_uniform(double low, double high) { return low * std::pow(high / low, uniform()); }
  bool happens(double probability) { return uniform() < probability; }

  /// In Black and Scholes's model, for whole days of a 360-day year, with rates that are not negative.
  pricing::Trade american() {
    const double maturity = std::round(log_uniform(1, 30 * 360)) / 360;
    const double volatility = happens(0.15) ? log_uniform(0.002, 0.05) : log_uniform(0.05, 2);
    const double spot = log_uniform(0.1, 10'000);
    deviation_ = std::min(volatility * std::sqrt(maturity), 1.0);
    return {{.spots = {spot},
             .volatilities = {volatility},
             .rate = uniform(0, 0.12),
             .dividends = {happens(0.3) ? 0 : uniform(0, 0.12)}},
            {maturity},
            pricing::Option{.right = happens(0.5) ? pricing::Right::call : pricing::Right::put,
                            .strike = spot * std::exp(deviation_ * uniform(-1, 1) * (happens(0.3) ? 5 : 1.5)),
                            .exercise = pricing::Exercise::american},
            {.method = pricing::Method::pde}};
  }

  void add_barrier(pricing::Trade& trade, pricing::Monitoring watch) {
    using pricing::Knock;
    const double distance = deviation_ * log_uniform(0.02, 3);
    const bool is_down = happens(0.5);
    const Knock out = is_down ? Knock::down_and_out : Knock::up_and_out;
    const Knock in = is_down ? Knock::down_and_in : Knock::up_and_in;
    std::get<pricing::Option>(trade.contract).barrier = {
        happens(0.5) ? in : out, trade.market.spots[0] * std::exp(is_down ? -distance : distance), {}, watch};
  }

  /// Any exercise, with any of barriers, curves, cash dividends and a surface.
  pricing::Trade mixed() {
    pricing::Trade trade = american();
    pricing::Market& market = trade.market;
    const double maturity = trade.dates[0];
    trade.dates = times_until(maturity, static_cast<int>(log_uniform(1, 60)));
    std::get<pricing::Option>(trade.contract).exercise = static_cast<pricing::Exercise>(uniform(0, 3));
    if (happens(0.5)) {
      add_barrier(trade, happens(0.5) ? pricing::Monitoring::on_dates : pricing::Monitoring::continuously);
    }
    if (happens(0.4)) {
      market.rate = 0;
      market.dividends = {};
      market.rate_curve = curve(maturity);
      market.dividend_curves = {curve(maturity)};
    }
    if (happens(0.4)) {
      const int count = static_cast<int>(uniform(1, 7));
      pricing::CashDividends cash{times_until(happens(0.3) ? maturity : maturity * uniform(0.5, 1.1), count), {}};
      cash.amounts.assign(cash.times.size(), market.spots[0] * uniform(0, 0.03));
      market.cash_dividends = {cash};
    }
    if (happens(0.3)) {
      market.surfaces = {surface(market.spots[0], market.volatilities[0], maturity)};
      market.volatilities = {};
    }
    return trade;
  }

  /// An American option, for one week to five years.
  pricing::Trade heston() {
    const double maturity = std::round(log_uniform(7, 5 * 360)) / 360;
    const double variance = log_uniform(0.01, 0.36);
    pricing::Trade trade = american();
    trade.dates = {maturity};
    trade.market.volatilities = {};
    trade.market.heston = {
        {variance, log_uniform(0.3, 6), variance * log_uniform(0.5, 2), uniform(0.1, 1), uniform(-0.9, 0.3)}};
    deviation_ = std::sqrt(variance * maturity);
    std::get<pricing::Option>(trade.contract).strike =
        trade.market.spots[0] * std::exp(deviation_ * uniform(-1.5, 1.5));
    return trade;
  }

 private:
  static std::vector<double> times_until(double last, int count) {
    std::vector<double> times;
    for (int k = 1; k <= count; ++k) {
      times.push_back(last * (static_cast<double>(k) / count));
    }
    return times;
  }

  pricing::Curve curve(double maturity) {
    const double level = uniform(-0.03, 0.06);
    return {{maturity * uniform(0.1, 0.3), maturity * uniform(0.4, 0.8), maturity * uniform(0.9, 1.5)},
            {level + uniform(-0.01, 0.01), level + uniform(-0.01, 0.01), level + uniform(-0.01, 0.01)}};
  }

  pricing::Surface surface(double spot, double volatility, double maturity) {
    pricing::Surface surface{times_until(maturity * uniform(0.8, 1.3), 3), {}, {}};
    const double skew = uniform(-0.25, 0.05);
    for (int level = -3; level <= 3; ++level) {
      surface.levels.push_back(spot * std::exp(0.7 * deviation_ * level));
    }
    for (std::size_t node = 0; node < 3 * surface.levels.size(); ++node) {
      const double level = static_cast<double>(node % surface.levels.size()) - 3;
      surface.volatilities.push_back(volatility * std::exp(skew * level + uniform(-0.15, 0.15)));
    }
    return surface;
  }

  std::uint64_t state_;
  /// Of the last trade's price, in its logarithm.
  double deviation_ = 0;
};

}  // namespace warpdice::testing
