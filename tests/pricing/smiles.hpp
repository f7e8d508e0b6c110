// Made-up smiles for the tests of calibration, and a plain solver that prices them again.
#pragma once

#include <cmath>
#include <vector>

#include "pricing/formulas/black.hpp"
#include "pricing/formulas/heston.hpp"
#include "pricing/market/market.hpp"
#include "warpdice/pricing/calibration.hpp"

namespace warpdice::testing {

inline double forward_of(const pricing::Market& market, double maturity) {
  return market.spots[0] * std::exp(rates_of(market).until(maturity) - yields_of(market, 0).until(maturity));
}

/// smile(maturity, log(strike / forward)) is the volatility. The strikes reach so many standard deviations each way.
template <class Smile>
std::vector<pricing::OptionQuote> quotes_from(const pricing::Market& market, const std::vector<double>& maturities,
                                              int strikes, double reach, const Smile& smile) {
  std::vector<pricing::OptionQuote> quotes;
  for (const double maturity : maturities) {
    for (int k = 0; k < strikes; ++k) {
      const double place = strikes > 1 ? reach * (2.0 * k / (strikes - 1) - 1) * smile(maturity, 0) * std::sqrt(maturity) : 0;
      quotes.push_back({maturity, forward_of(market, maturity) * std::exp(place), smile(maturity, place)});
    }
  }
  return quotes;
}

inline auto heston_smile(const pricing::Heston& model) {
  return [model](double maturity, double place) {
    const double value = pricing::formulas::heston_time_value(model, maturity, std::exp(place), 1e-11).value;
    return pricing::formulas::implied_deviation(1, std::exp(place), value) / std::sqrt(maturity);
  };
}

/// Gatheral and Jacquier's SSVI (2014), which has no arbitrage if eta (1 + |rho|) is at most 2.
inline auto ssvi_smile(double volatility, double eta, double rho) {
  return [=](double maturity, double place) {
    const double variance = volatility * volatility * maturity;
    const double x = eta / std::sqrt(variance * (1 + variance)) * place;
    return volatility * std::sqrt((1 + rho * x + std::sqrt((x + rho) * (x + rho) + 1 - rho * rho)) / 2);
  };
}

/// The quote's option out of the money, by the backward equation on an even grid in the logarithm of the price.
/// It shares nothing with the calibration's solver. `nodes` is the number in a standard deviation.
inline double backward_volatility(const pricing::Market& market, const pricing::OptionQuote& quote, int nodes) {
  const pricing::Surface& surface = market.surfaces[0];
  const double forward = forward_of(market, quote.maturity);
  const double sign = quote.strike >= forward ? 1 : -1;
  const double h = quote.volatility.value() * std::sqrt(quote.maturity) / nodes;
  const int centre = 24 * nodes;
  const auto size = static_cast<std::size_t>(2 * centre + 1);
  std::vector<double> x(size), value(size), variance(size), upper(size), right(size);
  for (std::size_t k = 0; k < size; ++k) {
    x[k] = std::log(market.spots[0]) + h * (static_cast<double>(k) - centre);
    // The mean of the payoff over the node's cell.
    const double low = sign > 0 ? std::max(x[k] - h / 2, std::log(quote.strike)) : x[k] - h / 2;
    const double high = sign > 0 ? x[k] + h / 2 : std::min(x[k] + h / 2, std::log(quote.strike));
    value[k] = high > low ? sign * (std::exp(high) - std::exp(low) - quote.strike * (high - low)) / h : 0;
  }
  const auto step = [&](double from, double to, double implicit) {
    const double growth = std::log(forward_of(market, from) / forward_of(market, to));
    right[0] = value[0];
    for (std::size_t k = 1; k + 1 < size; ++k) {
      const double spread = variance[k] * (from - to) / (2 * h * h);
      const double drift = (growth - variance[k] * (from - to) / 2) / (2 * h);
      const double change = (spread - drift) * value[k - 1] - 2 * spread * value[k] + (spread + drift) * value[k + 1];
      const double pivot = 1 + implicit * (2 * spread - (spread - drift) * upper[k - 1]);
      upper[k] = implicit * (spread + drift) / pivot;
      right[k] = (value[k] + (1 - implicit) * change + implicit * (spread - drift) * right[k - 1]) / pivot;
    }
    for (std::size_t k = size - 2; k > 0; --k) {
      value[k] = right[k] + upper[k] * value[k + 1];
    }
  };
  int taken = 0;
  for (std::size_t row = row_at(surface, quote.maturity) + 1; row-- > 0;) {
    const double end = taken == 0 ? quote.maturity : surface.times[row];
    const double start = row > 0 ? surface.times[row - 1] : 0;
    for (std::size_t k = 0; k < size; ++k) {
      variance[k] = std::pow(volatility_at(surface, row, x[k]), 2);
    }
    const int steps = nodes / 4 * static_cast<int>(std::ceil(12 * (end - start) / quote.maturity));
    for (int k = 0; k < steps; ++k) {
      const auto time = [&](double done) { return end - (end - start) * done / steps; };
      // Rannacher's implicit half steps damp the payoff's kink.
      if (taken++ < 2) {
        step(time(k), time(k + 0.5), 1);
        step(time(k + 0.5), time(k + 1), 1);
      } else {
        step(time(k), time(k + 1), 0.5);
      }
    }
  }
  return pricing::formulas::implied_deviation(forward, quote.strike, value[size / 2]) / std::sqrt(quote.maturity);
}

/// The implied volatility that the market's surface gives the quote, by Richardson's extrapolation.
inline double repriced_volatility(const pricing::Market& market, const pricing::OptionQuote& quote, int nodes = 32) {
  return (4 * backward_volatility(market, quote, 2 * nodes) - backward_volatility(market, quote, nodes)) / 3;
}

}  // namespace warpdice::testing
