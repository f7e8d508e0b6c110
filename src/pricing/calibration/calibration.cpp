#include "warpdice/pricing/calibration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "pricing/calibration/fits.hpp"
#include "pricing/formulas/black.hpp"
#include "pricing/market/market.hpp"
#include "pricing/market/validation.hpp"
#include "pricing/typing_errors.hpp"
#include "runtime/fail.hpp"

namespace warpdice::pricing {
namespace calibration {

Market market_without_model(Market market) {
  if (market.spots.size() != 1) {
    fail("calibrate: the market must have one spot, got {}; calibrate each asset by itself", market.spots.size());
  }
  market.heston.clear();
  market.surfaces.clear();
  market.correlations.clear();
  // The pricer's checks want a model, and name the pricer in their messages.
  market.volatilities = {0};
  try {
    check_market(market);
    refuse_typing_errors(market, 0);
  } catch (const InvalidArgument& error) {
    const std::string_view message = error.what();
    fail("calibrate: {}", message.substr(message.find(": ") + 2));
  }
  market.volatilities.clear();
  return market;
}

namespace {

void check_fit_is_possible(const Market& market, std::span<const Expiry> expiries) {
  if (std::ranges::none_of(expiries, &Expiry::is_fitted)) {
    fail(
        "calibrate: no quote can be fitted, since each has a weight of 0, no time left, no implied volatility, or a "
        "strike far from "
        "the forward; check that the strikes and the prices are in the units of the spot, which is {:g}",
        market.spots[0]);
  }
  if (pays_cash_until(market, expiries.back().maturity)) {
    fail(
        "calibrate: cash dividends before the last maturity cannot be fitted, since the models would price them "
        "otherwise than Black's formula does; give a curve of dividend yields that has the same forwards");
  }
}

void report_quotes(std::span<const OptionQuote> quotes, std::span<const Expiry> expiries, Calibration& result) {
  double count = 0;
  for (const Expiry& expiry : expiries) {
    for (const Point& point : expiry.points) {
      FittedQuote& quote = result.quotes[point.index];
      const double sign = formulas::sign_of(quotes[point.index].right.value_or(Right::call));
      const auto price_of = [&](double time_value) {
        return expiry.discount * expiry.forward * (std::max(sign * (1 - point.strike), 0.0) + time_value);
      };
      quote.quoted_volatility = point.volatility;
      quote.error = quote.volatility - point.volatility;
      quote.quoted_price = price_of(point.middle);
      quote.price = price_of(formulas::time_value(1, point.strike, quote.volatility * std::sqrt(expiry.maturity)));
      quote.is_fitted = point.weight > 0;
      if (quote.is_fitted && !std::isnan(quote.error)) {
        result.rms_error += quote.error * quote.error;
        result.max_error = std::max(result.max_error, std::abs(quote.error));
        ++count;
      }
    }
  }
  if (count == 0) {
    fail<Error>("calibrate: the model gives no price for any of the quotes");
  }
  result.rms_error = std::sqrt(result.rms_error / count);
}

void warn_of_misses(std::span<const OptionQuote> quotes, std::span<const Expiry> expiries, Calibration& result) {
  std::vector<std::size_t> outside;
  std::vector<std::size_t> off;
  for (const Expiry& expiry : expiries) {
    for (const Point& point : expiry.points) {
      const FittedQuote& quote = result.quotes[point.index];
      if (quote.is_fitted && !std::isnan(quote.error) && is_missed(point, expiry.maturity, quote.volatility)) {
        (point.bid < point.ask ? outside : off).push_back(point.index);
      }
    }
  }
  const auto warn = [&](std::string_view fault, std::span<const std::size_t> indices) {
    if (indices.empty()) {
      return;
    }
    const std::size_t worst =
        std::ranges::max(indices, {}, [&](std::size_t k) { return std::abs(result.quotes[k].error); });
    result.warnings.push_back(fmt::format("the fit {} {}; its error in implied volatility is {:.2g} at {}", fault,
                                          names_of(quotes, indices), result.quotes[worst].error,
                                          names_of(quotes, {&worst, 1})));
  };
  warn("is outside the spread of", outside);
  warn("misses", off);
}

}  // namespace
}  // namespace calibration

Calibration calibrate(const Market& market, std::span<const OptionQuote> quotes, SmileModel model) {
  if (model > SmileModel::heston) {
    fail("calibrate: the model must be local_volatility or heston");
  }
  if (quotes.empty() || quotes.size() > calibration::kMaxQuotes) {
    fail("calibrate: there must be from 1 to {} quotes, got {}", calibration::kMaxQuotes, quotes.size());
  }
  constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
  Calibration result{.market = calibration::market_without_model(market)};
  result.quotes.assign(quotes.size(), {kNone, kNone, kNone, kNone, kNone, false});
  std::vector<calibration::Expiry> expiries = calibration::expiries_of(result.market, quotes, result.warnings);
  calibration::check_fit_is_possible(result.market, expiries);
  result.arbitrage = calibration::find_arbitrage(quotes, expiries);
  (model == SmileModel::heston ? calibration::fit_heston : calibration::fit_surface)(expiries, result);
  calibration::report_quotes(quotes, expiries, result);
  calibration::warn_of_misses(quotes, expiries, result);
  return result;
}

}  // namespace warpdice::pricing
