#include "pricing/formulas/formula.hpp"

#include <algorithm>

#include "pricing/formulas/black.hpp"
#include "pricing/formulas/heston.hpp"
#include "pricing/formulas/payoffs.hpp"
#include "pricing/market/market.hpp"

namespace warpdice::pricing::formulas {
namespace {

/// The payoff is max(forward * X - strike, 0), where X has the mean 1.
Estimate heston_payoff(const Heston& model, double maturity, double forward, double strike) {
  Estimate payoff{signed_call(forward, strike, 0), 0};
  if (const double ratio = strike / forward; ratio > 0 && std::isfinite(ratio)) {
    const Estimate share = heston_time_value(model, maturity, ratio, 1e-11);
    payoff = {payoff.value + std::abs(forward) * share.value, std::abs(forward) * share.standard_error};
  }
  return payoff;
}

Estimate mean_payoff(const Formula& formula, const Arguments& at) {
  const Option& option = formula.option;
  // A geometric mean is lognormal too (Kemna and Vorst, 1990), and grows more slowly than the asset.
  const auto lognormal = [&](std::size_t number) {
    const auto [spot, volatility, growth] = at.assets[number];
    return Lognormal{option.weights[number] * spot,
                     growth - volatility * volatility * (at.mean_time - at.variance_time) / 2,
                     volatility * std::sqrt(at.variance_time)};
  };
  const Lognormal asset = lognormal(0);
  if (formula.market.spots.size() == 2) {
    return two_asset_payoff({asset, lognormal(1)}, at.correlation, option);
  }
  if (option.barrier) {
    return barrier_payoff(asset, option.right, option.strike, *option.barrier);
  }
  const double forward = sign_of(option.right) * asset.spot * std::exp(asset.growth);
  const double strike = sign_of(option.right) * option.strike;
  const Estimate payoff = formula.market.heston.empty() ? Estimate{signed_call(forward, strike, asset.deviation), 0}
                                                        : heston_payoff(at.heston, at.mean_time, forward, strike);
  const double received = std::max(forward, 0.0) + std::max(-strike, 0.0);
  return {payoff.value, payoff.standard_error + kRounding * (1 + std::abs(asset.growth)) * received};
}

}  // namespace

Formula::Formula(const Job& job)
    : market(job.market),
      option(std::get<Option>(job.contract)),
      fixings(option.average == Average::none ? job.dates.last(1) : job.dates) {
  const ZeroRates rates = rates_of(market);
  const auto count = static_cast<long double>(fixings.size());
  // The sums are long, so that many dates add no rounding error.
  const auto mean_of = [&](const auto& term) {
    long double sum = 0;
    for (std::size_t k = 0; k < fixings.size(); ++k) {
      sum += term(fixings[k], count - static_cast<long double>(k));
    }
    return static_cast<double>(sum / count);
  };
  for (std::size_t asset = 0; asset < market.spots.size(); ++asset) {
    const ZeroRates yields = yields_of(market, asset);
    arguments.assets[asset] = {
        market.spots[asset], market.volatilities.empty() ? 0 : market.volatilities[asset],
        mean_of([&](double time, long double /*left*/) { return rates.until(time) - yields.until(time); })};
  }
  arguments.correlation = market.correlations.size() == 4 ? market.correlations[2] : 0;
  arguments.heston = market.heston.empty() ? Heston{} : market.heston[0];
  arguments.interest = rates.until(fixings.back());
  arguments.mean_time = mean_of([](double time, long double /*left*/) { return time; });
  arguments.variance_time = mean_of([&](double time, long double left) { return time * (2 * left - 1) / count; });
}

Estimate Formula::operator()(const Arguments& at) const {
  const Estimate payoff = mean_payoff(*this, at);
  const double factor = option.quantity * std::exp(-at.interest);
  const double price = factor * payoff.value;
  // Adding 0 turns the -0 of a short position into 0.
  return {price + 0.0, std::abs(factor) * payoff.standard_error + kRounding * std::abs(price * at.interest)};
}

}  // namespace warpdice::pricing::formulas
