#include "pricing/typing_errors.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <optional>
#include <span>

#include "pricing/market/market.hpp"
#include "pricing/terms.hpp"
#include "runtime/fail.hpp"

namespace warpdice::pricing {
namespace {

constexpr double kMaxVolatility = 5, kMaxRate = 1, kMaxMaturity = 100;
/// Of nu^2 maturity.
constexpr double kMaxVarianceOfVolatility = 25;

bool reaches(double value, double limit) { return std::isfinite(value) && std::abs(value) >= limit; }

/// A limit on a figure per year is no limit on the model, since the unit of time is free.
void refuse_percent_a_year(std::string_view field, double value, double limit) {
  if (reaches(value, limit)) {
    fail(
        "price: {0} is {1:g}, which means {2:g}% a year; for {1:g}% write {3:g}. If you do mean it, measure time in a "
        "shorter unit",
        field, value, 100 * value, value / 100);
  }
}

/// The date that a number stands for, as 20271217 does, or a spreadsheet's 46373.
std::optional<std::chrono::year_month_day> date_meant_by(double number) {
  if (number <= 365 * kMaxMaturity || number >= 1e8) {
    return std::nullopt;
  }
  const auto whole = static_cast<int>(number);
  if (whole < 100'000) {
    return std::chrono::sys_days(std::chrono::year(1899) / 12 / 30) + std::chrono::days(whole);
  }
  const std::chrono::year_month_day date = std::chrono::year(whole / 10'000) / (whole / 100 % 100) / (whole % 100);
  return date.ok() && whole >= 19'000'000 ? std::optional(date) : std::nullopt;
}

void refuse_days(std::string_view field, double years) {
  if (!std::isfinite(years) || years <= kMaxMaturity) {
    return;
  }
  std::string edit = fmt::format("for {:g} days write {:.6g}", years, years / 365);
  if (const auto date = date_meant_by(years)) {
    edit = fmt::format(R"(if it is a date, write it as {}-{:02}-{:02}, and give "today")", int{date->year()},
                       unsigned{date->month()}, unsigned{date->day()});
  }
  fail("price: {} is {:.10g} years, and at most {} are allowed; {}", field, years, kMaxMaturity, edit);
}

/// The times rise.
void refuse_days(std::string_view field, std::span<const double> times) {
  if (!times.empty() && times.back() > kMaxMaturity) {
    refuse_days(fmt::format("{}.times[{}]", field, times.size() - 1), times.back());
  }
}

void refuse_performance(std::string_view field, double value, double limit, const Autocallable& note) {
  if (reaches(value, limit)) {
    fail(
        "price: {0} is a fraction of the reference price, so {1:g} means {2:g}%; for {1:g}% write {3:g}, and for a "
        "price of {1:g} write {4:.6g}",
        field, value, 100 * value, value / 100, value / note.references[0]);
  }
}

/// A coupon may have built up over the years.
void refuse_coupon(std::string_view field, double coupon, double years) {
  if (std::abs(coupon) > std::max(years / 2, 1.0)) {
    fail("price: {0} is a fraction of the notional, so {1:g} means {2:g}%; for {1:g}% write {3:g}", field, coupon,
         100 * coupon, coupon / 100);
  }
}

void refuse_in(const Autocallable& note, const Market& market, double maturity) {
  refuse_performance("contract.barrier", note.barrier, 2, note);
  refuse_coupon("contract.final_coupon", note.final_coupon, maturity);
  for (std::size_t k = 0; k < note.calls.size(); ++k) {
    refuse_performance(fmt::format("contract.calls[{}].trigger", k), note.calls[k].trigger, 5, note);
    refuse_coupon(fmt::format("contract.calls[{}].coupon", k), note.calls[k].coupon, note.calls[k].date);
  }
  for (std::size_t asset = 0; asset < market.spots.size(); ++asset) {
    if (const double reference = note.references[asset]; market.spots[asset] > 20 * reference) {
      fail(
          "price: contract.references[{0}] is a price, and {1:g} is under 5% of the spot; for {1:g} times the spot "
          "write {2:g}",
          asset, reference, reference * market.spots[asset]);
    }
  }
}

void refuse_in(const Option& option, const Market& market, double maturity) {
  // A barrier near 1 that the underlying has no real probability to reach was meant as a fraction.
  const double today = level_of(option, market.spots);
  const double level = option.barrier ? option.barrier->level : 0;
  const bool is_spread = std::ranges::min(option.weights) < 0;
  if (!is_spread && level >= 0.3 && level <= 2 && today > 20 * level && total_volatility(market, maturity) < 0.6) {
    fail(
        "price: contract.barrier.level is a price, and {0:g} is under 5% of the underlying's {1:g}; for {2:g}% of it "
        "write {3:g}",
        level, today, 100 * level, level * today);
  }
}

void refuse_in(const Payoff& /*payoff*/, const Market& /*market*/, double /*maturity*/) {}
void refuse_in(const Script& /*script*/, const Market& /*market*/, double /*maturity*/) {}

void refuse_in(std::string_view field, const Curve& curve) {
  refuse_days(field, curve.times);
  for (std::size_t k = 0; k < curve.rates.size(); ++k) {
    refuse_percent_a_year(fmt::format("{}.rates[{}]", field, k), curve.rates[k], kMaxRate);
  }
}

void refuse_in(const Heston& model) {
  for (const auto& [name, variance] : {std::pair{"v0", model.v0}, {"theta", model.theta}}) {
    if (reaches(variance, kMaxVolatility * kMaxVolatility / 2)) {
      fail("price: heston's {0} is a variance, and {1:g} means a volatility of {2:.0f}%; for {1:g}% write {3:g}", name,
           variance, 100 * std::sqrt(std::abs(variance)), variance * variance / 1e4);
    }
  }
  refuse_percent_a_year("heston's xi", model.xi, 4 * kMaxVolatility);
}

}  // namespace

void refuse_typing_errors(const Market& market, double maturity) {
  for (std::size_t k = 0; k < market.volatilities.size(); ++k) {
    if (market.volatilities[k] >= kMaxVolatility) {
      refuse_percent_a_year(fmt::format("volatilities[{}]", k), market.volatilities[k], kMaxVolatility);
    }
  }
  for (std::size_t k = 0; k < market.dividends.size(); ++k) {
    if (reaches(market.dividends[k], kMaxRate)) {
      refuse_percent_a_year(fmt::format("dividends[{}], a yield,", k), market.dividends[k], kMaxRate);
    }
  }
  refuse_percent_a_year("rate", market.rate, kMaxRate);
  if (market.rate_curve) {
    refuse_in("rate", *market.rate_curve);
  }
  for (const Curve& curve : market.dividend_curves) {
    refuse_in("dividends", curve);
  }
  for (const CashDividends& cash : market.cash_dividends) {
    refuse_days("cash_dividends", cash.times);
  }
  for (const Heston& model : market.heston) {
    refuse_in(model);
  }
  for (std::size_t asset = 0; asset < market.surfaces.size(); ++asset) {
    refuse_days("surface", market.surfaces[asset].times);
    refuse_percent_a_year("the surface's volatility at the spot", typical_volatility(market, asset, maturity),
                          kMaxVolatility);
  }
  refuse_days("the maturity", maturity);
}

void refuse_typing_errors(const Contract& completed_contract, const Market& market, double maturity) {
  std::visit([&](const auto& terms) { refuse_in(terms, market, maturity); }, completed_contract);
}

void refuse_typing_errors(const LocalVolatility& model) {
  refuse_days("the maturity", model.maturity);
  const double unit = std::pow(model.spot, 1 - model.beta);
  if (const double volatility = model.alpha / unit; volatility >= kMaxVolatility) {
    const double meant = model.alpha < kMaxVolatility ? model.alpha : model.alpha / 100;
    fail(
        "price: alpha spot^(beta - 1) is the volatility, and alpha = {:g} makes it {:g}% a year; for {:g}% write "
        "{:.6g}",
        model.alpha, 100 * volatility, 100 * meant, meant * unit);
  }
  if (const double variance = model.nu * model.nu * model.maturity; variance > kMaxVarianceOfVolatility) {
    fail("price: nu^2 maturity must be at most {0}, got {1:g}; for a nu of {2:g}% write {3:g}",
         kMaxVarianceOfVolatility, variance, model.nu, model.nu / 100);
  }
}

}  // namespace warpdice::pricing
