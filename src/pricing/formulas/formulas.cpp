// Which jobs have a formula, and whether its result is accurate.
#include "pricing/formulas/formulas.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/formulas/black.hpp"
#include "pricing/formulas/formula.hpp"
#include "pricing/market/inputs.hpp"
#include "pricing/market/market.hpp"
#include "runtime/fail.hpp"

namespace warpdice::pricing {
namespace formulas {
namespace {

/// Of the spot.
constexpr double kFormulaAccuracy = 1e-8;

/// Whether sign * forward rate is never negative before the maturity. That rate is linear between the nodes.
bool keeps_sign(const ZeroRates& curve, double sign, double maturity) {
  const std::span<const double> times = curve.times();
  const std::span<const double> rates = curve.rates();
  for (std::size_t k = 0; k < rates.size(); ++k) {
    if (k > 0 && times[k - 1] >= maturity) {
      break;
    }
    const double start = k > 0 ? times[k - 1] : 0;
    const double zero_rate = rates[k > 0 ? k - 1 : 0];
    const double slope = k > 0 ? (rates[k] - zero_rate) / (times[k] - start) : 0;
    const double end = k > 0 ? std::min(times[k], maturity) : 0;
    if (sign * (zero_rate + slope * start) < 0 || sign * (zero_rate + slope * (2 * end - start)) < 0) {
      return false;
    }
  }
  return times.empty() || times.back() >= maturity || sign * rates.back() >= 0;
}

bool is_constant_until(const ZeroRates& curve, double maturity) {
  return curve.rates().size() == 1 || curve.times().front() >= maturity;
}

bool has_early_dates(const Job& job, const Option& option) {
  return option.exercise == Exercise::american ? job.dates.back() > 0
                                               : option.exercise == Exercise::bermudan && job.dates.size() > 1;
}

/// A convex payoff is best held to the end if waiting costs neither interest nor dividends (Merton, 1973).
bool is_held_to_the_end(const Job& job, const Option& option) {
  const double sign = sign_of(option.right);
  const std::size_t assets = job.market.spots.size();
  const Underlying concave = option.right == Right::call ? Underlying::worst_of : Underlying::best_of;
  if (option.barrier || option.average != Average::none || (assets > 1 && option.underlying == concave) ||
      std::ranges::min(option.weights) < 0) {
    return false;
  }
  for (std::size_t asset = 0; asset < assets; ++asset) {
    if (!keeps_sign(yields_of(job.market, asset), -sign, job.dates.back())) {
      return false;
    }
  }
  return keeps_sign(rates_of(job.market), sign, job.dates.back());
}

std::optional<std::string_view> why_no_barrier_formula(const Job& job, const Option& option, const Barrier& barrier) {
  const Market& market = job.market;
  if (market.spots.size() > 1 || option.weights[0] <= 0) {
    return "a barrier on several assets or on a spread";
  }
  if (!market.heston.empty()) {
    return "a barrier in Heston's model";
  }
  if (barrier.watch == Monitoring::on_dates) {
    return job.dates.size() > 1 ? std::optional("a barrier that is watched on several dates") : std::nullopt;
  }
  const bool is_constant = is_constant_until(rates_of(market), job.dates.back()) &&
                           is_constant_until(yields_of(market, 0), job.dates.back());
  return is_constant ? std::nullopt : std::optional("a barrier under a curve of rates or dividends");
}

/// The size of the position today, by which the accuracy is measured.
double exposure_of(const Market& market, const Option& option) {
  double sum = 0;
  for (std::size_t asset = 0; asset < market.spots.size(); ++asset) {
    sum += std::abs(option.weights[asset]) * market.spots[asset];
  }
  return std::abs(option.quantity) * sum;
}

void add_zero_greeks(const Job& job, Valuation& valuation) {
  const Inputs inputs(job.market);
  inputs.report(
      std::array{Inputs::Gradient(inputs.size())}, [](std::span<const double>) { return Estimate{}; }, valuation);
  if (job.sampling.gamma_and_theta) {
    valuation.gammas.resize(job.market.spots.size());
    valuation.theta = Estimate{};
  }
}

void add_greeks_and_warnings(const Job& job, const Formula& formula, Valuation& valuation) {
  add_greeks(formula, job.sampling.gamma_and_theta, valuation);
  const auto is_finite = [](const Estimate& greek) { return std::isfinite(greek.value + greek.standard_error); };
  if (!std::ranges::all_of(valuation.deltas, is_finite) || !std::ranges::all_of(valuation.vegas, is_finite) ||
      !std::ranges::all_of(valuation.gammas, is_finite) || !is_finite(valuation.theta.value_or(Estimate{})) ||
      !std::ranges::all_of(valuation.sensitivities, is_finite, &Sensitivity::derivative)) {
    fail<Error>("price: the closed form gives no finite Greeks for this job");
  }
  const Arguments& at = formula.arguments;
  if (has_early_dates(job, formula.option) && at.interest == 0 && at.assets[0].growth == 0) {
    valuation.warnings.emplace_back(
        "with no interest and no dividends, the derivatives by their rates are one-sided: they hold on the side where "
        "early exercise gains nothing");
  }
}

}  // namespace
}  // namespace formulas

std::optional<std::string_view> why_no_formula(const Job& job) {
  const auto* const option = std::get_if<Option>(&job.contract);
  if (option == nullptr) {
    return std::holds_alternative<Autocallable>(job.contract) ? "an autocallable note" : "a payoff of your own";
  }
  const Market& market = job.market;
  const std::size_t assets = market.spots.size();
  if (option->quantity == 0) {
    return std::nullopt;
  }
  if (dynamics_of(market) == Dynamics::local_volatility) {
    return "a local-volatility surface";
  }
  if (assets > (market.heston.empty() ? 2 : 1)) {
    return market.heston.empty() ? "more than two assets" : "several assets in Heston's model";
  }
  // Even a dividend of 0 has a Greek.
  const auto is_due = [&](const CashDividends& cash) {
    return !cash.times.empty() && cash.times[0] <= job.dates.back();
  };
  if (pays_cash_until(market, job.dates.back()) ||
      (job.sampling.greeks && std::ranges::any_of(market.cash_dividends, is_due))) {
    return "cash dividends before the maturity";
  }
  if (formulas::has_early_dates(job, *option) && !formulas::is_held_to_the_end(job, *option)) {
    return "early exercise";
  }
  if (option->average != Average::none && job.dates.size() > 1) {
    if (option->average == Average::arithmetic) {
      return "an arithmetic average";
    }
    if (assets > 1 || option->barrier || !market.heston.empty()) {
      return "an average with several assets, a barrier or Heston's model";
    }
  }
  return option->barrier ? formulas::why_no_barrier_formula(job, *option, *option->barrier) : std::nullopt;
}

Valuation price_by_formula(const Job& job) {
  const auto& option = std::get<Option>(job.contract);
  Valuation valuation{.price = {}, .method = Method::closed_form};
  if (option.quantity == 0) {
    if (job.sampling.greeks) {
      formulas::add_zero_greeks(job, valuation);
    }
    return valuation;
  }
  const formulas::Formula formula(job);
  valuation.price = formula(formula.arguments);
  valuation.error = valuation.price.standard_error;
  // A price that dwarfs the spot has a rounding error to match.
  const double size = std::max(formulas::exposure_of(job.market, option), std::abs(valuation.price.value));
  if (!std::isfinite(valuation.price.value + valuation.error) || valuation.error > formulas::kFormulaAccuracy * size) {
    fail<Error>("price: the closed form does not reach an error of {:g} of the spot for this job",
                formulas::kFormulaAccuracy);
  }
  if (job.sampling.greeks) {
    formulas::add_greeks_and_warnings(job, formula, valuation);
  }
  if (job.sampling.tolerance && valuation.error > *job.sampling.tolerance) {
    valuation.meets_tolerance = false;
    valuation.warnings.push_back(fmt::format("the closed form's error is {:.2g}, which is above the tolerance of {:g}",
                                             valuation.error, *job.sampling.tolerance));
  }
  return valuation;
}

}  // namespace warpdice::pricing
