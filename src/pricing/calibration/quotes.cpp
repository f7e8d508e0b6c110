#include "pricing/calibration/quotes.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "pricing/checks.hpp"
#include "pricing/formulas/black.hpp"
#include "pricing/market/market.hpp"
#include "runtime/fail.hpp"

namespace warpdice::pricing::calibration {
namespace {

/// The pricer's limit, and a lower one for most of the quotes, which catches small percentages.
constexpr double kMaxQuotedVolatility = 5, kMaxTypicalVolatility = 3;
constexpr double kMaxQuotedMaturity = 100;
/// Outside this range of volatility * sqrt(maturity), a price says too little about the volatility.
constexpr double kMinQuotedDeviation = 1e-5, kMaxQuotedDeviation = 8;

class QuoteChecks {
 public:
  QuoteChecks(std::span<const OptionQuote> quotes, std::size_t index) : quotes_(quotes), index_(index) {}

  [[noreturn]] void refuse(std::string_view complaint) const {
    fail("calibrate: {}: {}", names_of(quotes_, {&index_, 1}), complaint);
  }

  void number(std::string_view name, double value, Sign sign) const {
    if (!std::isfinite(value) || value < 0 || (value == 0 && sign == Sign::positive)) {
      const std::string_view demand = sign == Sign::positive ? "be positive" : "not be negative";
      refuse(fmt::format("{} must {}, got {}", name, std::isfinite(value) ? demand : "be finite", value));
    }
  }

  [[noreturn]] void refuse_percentage(double value) const {
    refuse(fmt::format("the volatility is {0:g}, which means {1:g}% a year; for {0:g}% write {2:g}{3}", value,
                       100 * value, value / 100, quotes_[index_].line > 0 ? fmt::format(" or {:g}%", value) : ""));
  }

  void terms() const {
    const OptionQuote& quote = quotes_[index_];
    number("maturity", quote.maturity, Sign::not_negative);
    if (quote.maturity > 30'000 && quote.maturity < 80'000) {
      refuse(
          fmt::format("the maturity {:g} looks like a spreadsheet's date; save dates as YYYY-MM-DD", quote.maturity));
    }
    if (quote.maturity > kMaxQuotedMaturity) {
      refuse(fmt::format("the maturity is {0:g} years, and at most {1} are allowed; for {0:g} days write {2:.6g}",
                         quote.maturity, kMaxQuotedMaturity, quote.maturity / 365));
    }
    number("strike", quote.strike, Sign::positive);
    number("weight", quote.weight, Sign::not_negative);
    if (quote.right > Right::put) {
      refuse("right must be call or put");
    }
  }

 private:
  std::span<const OptionQuote> quotes_;
  std::size_t index_;
};

/// Exchanges and data vendors write 0 or 1e-5 where there is no quote.
bool is_quoted(const std::optional<double>& value) {
  return value && *value != 0 && !(std::abs(*value - 1e-5) < 1e-12);
}
bool has_price_spread(const OptionQuote& quote) { return quote.bid && is_quoted(quote.ask); }
bool has_price(const OptionQuote& quote) { return is_quoted(quote.price) || has_price_spread(quote); }
bool has_volatility_spread(const OptionQuote& quote) { return quote.bid_volatility && is_quoted(quote.ask_volatility); }
bool has_volatility(const OptionQuote& quote) { return is_quoted(quote.volatility) || has_volatility_spread(quote); }
bool is_priced(const OptionQuote& quote) { return quote.right && has_price(quote); }

void take_prices(const OptionQuote& quote, const Expiry& expiry, const QuoteChecks& check, Point& point) {
  const bool has_spread = has_price_spread(quote);
  const double intrinsic = std::max(formulas::sign_of(quote.right.value_or(Right::call)) * (1 - point.strike), 0.0);
  const auto time_value_of = [&](std::string_view side, const std::optional<double>& given) {
    const double price = (has_spread ? given : quote.price).value_or(0);
    check.number(has_spread ? side : "price", price, Sign::not_negative);
    return price / (expiry.discount * expiry.forward) - intrinsic;
  };
  point.bid = time_value_of("bid", quote.bid);
  point.ask = time_value_of("ask", quote.ask);
  point.middle = (point.bid + point.ask) / 2;
  const double root = std::sqrt(expiry.maturity);
  // The intrinsic value's rounding error is no time value.
  const double deviation =
      formulas::implied_deviation(1, point.strike, point.middle > 1e-13 * intrinsic ? point.middle : 0);
  point.volatility = deviation / root;
  point.half_spread =
      std::abs(point.ask - point.middle) / (formulas::deviation_vega(1, point.strike, deviation) * root);
}

void take_volatilities(const OptionQuote& quote, const Expiry& expiry, const QuoteChecks& check, Point& point) {
  const bool has_spread = has_volatility_spread(quote);
  if (!has_volatility(quote)) {
    if (has_price(quote)) {
      check.refuse(
          "a price needs a right, which is call or put; volatilities go in implied_volatility, or in bid_volatility "
          "and "
          "ask_volatility");
    }
    // Nothing is known of its price.
    point.middle = point.volatility = std::numeric_limits<double>::quiet_NaN();
    point.ask = HUGE_VAL;
    return;
  }
  const double bid = (has_spread ? quote.bid_volatility : quote.volatility).value_or(0);
  const double ask = (has_spread ? quote.ask_volatility : quote.volatility).value_or(0);
  check.number(has_spread ? "bid_volatility" : "implied_volatility", bid, Sign::not_negative);
  check.number("ask_volatility", ask, Sign::not_negative);
  const auto time_value_at = [&](double volatility) {
    return formulas::time_value(1, point.strike, volatility * std::sqrt(expiry.maturity));
  };
  point.volatility = (bid + ask) / 2;
  point.half_spread = std::abs(ask - bid) / 2;
  // A volatility that the fit does not believe is no evidence against other quotes.
  point.bid = point.volatility < kMaxQuotedVolatility ? time_value_at(bid) : 0;
  point.middle = time_value_at(point.volatility);
  point.ask = time_value_at(ask);
}

/// Quotes that the fit leaves out, by the reason.
struct LeftOut {
  std::vector<std::size_t> without_terms, expiring, without_volatility, too_volatile, far;
};

Point point_of(std::span<const OptionQuote> quotes, std::size_t index, const Expiry& expiry, LeftOut& left_out) {
  const OptionQuote& quote = quotes[index];
  const QuoteChecks check(quotes, index);
  Point point{index, quote.strike / expiry.forward};
  if (point.strike < 1e-100 || point.strike > 1e100) {
    check.refuse(fmt::format("the strike of {:g} is too far from the forward of {:g}", quote.strike, expiry.forward));
  }
  (is_priced(quote) ? take_prices : take_volatilities)(quote, expiry, check, point);
  const double deviation = point.volatility * std::sqrt(expiry.maturity);
  point.distance = std::abs(std::log(point.strike)) / deviation;
  if (quote.weight == 0) {
    return point;
  }
  if (point.volatility >= kMaxQuotedVolatility) {
    left_out.too_volatile.push_back(index);
  } else if (std::isnan(deviation) || deviation < kMinQuotedDeviation || deviation > kMaxQuotedDeviation) {
    left_out.without_volatility.push_back(index);
  } else if (point.distance > kMaxDistance) {
    left_out.far.push_back(index);
  } else {
    // A price's tick is a large step in volatility far from the money, where there is little vega.
    const bool has_tick = is_priced(quote) && point.half_spread == 0;
    point.weight = quote.weight / (has_tick ? std::min(1 + 0.05 * std::exp(point.distance * point.distance), 1e3) : 1);
  }
  return point;
}

double median_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return values.empty() ? 0 : *middle;
}

template <class Visit>
void for_fitted_points(std::vector<Expiry>& expiries, const Visit& visit) {
  for (Expiry& expiry : expiries) {
    for (Point& point : expiry.points) {
      if (point.weight > 0) {
        visit(point);
      }
    }
  }
}

/// Wide spreads count for less. A narrow one may be chance, so it counts for little more than a typical one.
void scale_weights(std::vector<Expiry>& expiries) {
  std::vector<double> spreads;
  std::vector<double> weights;
  for_fitted_points(expiries, [&](const Point& point) {
    spreads.push_back(point.half_spread);
    weights.push_back(point.weight);
  });
  std::erase(spreads, 0.0);
  const double spread = median_of(spreads);
  const double weight = median_of(weights);
  for_fitted_points(expiries, [&](Point& point) {
    const double width = point.half_spread > 0 ? std::max(point.half_spread / spread, 0.25) : 1;
    point.weight = std::clamp(point.weight / weight / (width * width), 1e-8, 1e8);
  });
}

void refuse_percentages(std::span<const OptionQuote> quotes) {
  const auto volatility_of = [](const OptionQuote& quote) {
    const std::optional<double>& given = has_volatility_spread(quote) ? quote.bid_volatility : quote.volatility;
    return is_priced(quote) ? 0 : given.value_or(0);
  };
  std::vector<double> volatilities;
  for (const OptionQuote& quote : quotes) {
    if (quote.maturity > 0 && (is_priced(quote) || has_volatility(quote))) {
      volatilities.push_back(volatility_of(quote));
    }
  }
  if (const double typical = median_of(volatilities); typical >= kMaxTypicalVolatility) {
    const auto index = static_cast<std::size_t>(std::ranges::find(quotes, typical, volatility_of) - quotes.begin());
    QuoteChecks(quotes, index).refuse_percentage(typical);
  }
}

void warn_of(std::span<const OptionQuote> quotes, const LeftOut& left_out, std::vector<std::string>& warnings) {
  const auto warn = [&](std::span<const std::size_t> indices, std::string_view reason) {
    if (!indices.empty()) {
      warnings.push_back(fmt::format("the fit leaves out {}, {}", names_of(quotes, indices), reason));
    }
  };
  warn(left_out.without_terms, "for want of a maturity or a strike");
  warn(left_out.expiring, "at a maturity of 0");
  warn(left_out.without_volatility, "for want of a usable implied volatility");
  warn(left_out.too_volatile,
       fmt::format("at an implied volatility of {:g}% a year or more", 100 * kMaxQuotedVolatility));
  warn(left_out.far, fmt::format("at over {} standard deviations from the forward", kMaxDistance));
  if (std::ranges::any_of(quotes, [](const OptionQuote& quote) {
        return is_priced(quote) && (quote.volatility || quote.bid_volatility);
      })) {
    warnings.emplace_back("where a quote has both a price and a volatility, the fit uses the price");
  }
}

void warn_of_days(double first, double last, std::vector<std::string>& warnings) {
  if (first >= 7 || last > 50) {
    warnings.push_back(fmt::format(
        "the maturities are in years, from {:g} to {:g}; if they are days, divide them by 365", first, last));
  }
}

}  // namespace

bool Expiry::is_fitted() const {
  return std::ranges::any_of(points, [](const Point& point) { return point.weight > 0; });
}

Implied::Implied(const Point& point, double maturity, double time_value) {
  const double most = std::min(point.strike, 1.0);
  const double value = std::clamp(time_value, 1e-150 * most, (1 - 1e-12) * most);
  const double deviation = formulas::implied_deviation(1, point.strike, value);
  volatility = deviation / std::sqrt(maturity);
  slope = value == time_value ? 1 / (formulas::deviation_vega(1, point.strike, deviation) * std::sqrt(maturity)) : 0;
}

double Expiry::typical_half_spread() const {
  std::vector<double> spreads;
  for (const Point& point : points) {
    if (point.weight > 0) {
      spreads.push_back(point.half_spread);
    }
  }
  return median_of(spreads);
}

double growth_until(const Market& market, double time) {
  return rates_of(market).until(time) - yields_of(market, 0).until(time);
}

std::vector<Expiry> expiries_of(const Market& market, std::span<const OptionQuote> quotes,
                                std::vector<std::string>& warnings) {
  std::map<double, Expiry> by_maturity;
  LeftOut left_out;
  for (std::size_t index = 0; index < quotes.size(); ++index) {
    const OptionQuote& quote = quotes[index];
    const double maturity = quote.maturity;
    if (std::isnan(maturity + quote.strike) && !has_price(quote) && !has_volatility(quote)) {
      left_out.without_terms.push_back(index);
      continue;
    }
    QuoteChecks(quotes, index).terms();
    if (maturity == 0) {
      left_out.expiring.push_back(index);
      continue;
    }
    const Expiry empty{maturity, market.spots[0] * std::exp(growth_until(market, maturity)),
                       std::exp(-rates_of(market).until(maturity))};
    Expiry& expiry = by_maturity.try_emplace(maturity, empty).first->second;
    expiry.points.push_back(point_of(quotes, index, expiry, left_out));
  }
  if (by_maturity.size() > kMaxExpiries) {
    fail("calibrate: the quotes may have {} different maturities, got {}", kMaxExpiries, by_maturity.size());
  }
  refuse_percentages(quotes);
  warn_of(quotes, left_out, warnings);
  if (!by_maturity.empty()) {
    warn_of_days(by_maturity.begin()->first, by_maturity.rbegin()->first, warnings);
  }
  std::vector<Expiry> expiries;
  for (auto& [maturity, expiry] : by_maturity) {
    std::ranges::sort(expiry.points, {}, [](const Point& point) { return std::pair(point.strike, point.index); });
    expiries.push_back(std::move(expiry));
  }
  scale_weights(expiries);
  return expiries;
}

std::string names_of(std::span<const OptionQuote> quotes, std::span<const std::size_t> indices) {
  constexpr std::size_t kMaxNames = 8;
  const bool has_lines = quotes[indices.front()].line > 0;
  std::vector<std::size_t> numbers;
  for (const std::size_t index : indices) {
    numbers.push_back(has_lines ? quotes[index].line : index);
  }
  std::ranges::sort(numbers);
  const std::string_view noun = has_lines ? "line" : "quote";
  if (numbers.size() == 1) {
    return fmt::format("{} {}", noun, numbers[0]);
  }
  const bool is_cut = numbers.size() > kMaxNames + 1;
  return fmt::format("{}s {} and {}{}", noun,
                     fmt::join(std::span(numbers).first(is_cut ? kMaxNames : numbers.size() - 1), ", "),
                     is_cut ? numbers.size() - kMaxNames : numbers.back(), is_cut ? " more" : "");
}

double nearest_volatility(const Expiry& expiry, double strike) {
  const auto gap = [&](const Point& point) {
    return point.weight > 0 ? std::max(point.strike / strike, strike / point.strike) : HUGE_VAL;
  };
  return std::ranges::min_element(expiry.points, {}, gap)->volatility;
}

bool is_missed(const Point& point, double maturity, double volatility) {
  // In implied volatility: beyond a spread, and from a quote that has none.
  constexpr double kSpreadTolerance = 5e-5, kQuoteTolerance = 1e-3;
  if (std::isnan(volatility)) {
    return true;
  }
  if (point.bid >= point.ask) {
    return std::abs(volatility - point.volatility) > kQuoteTolerance;
  }
  const auto time_value_at = [&](double shift) {
    return formulas::time_value(1, point.strike, std::max(volatility + shift, 0.0) * std::sqrt(maturity));
  };
  return time_value_at(-kSpreadTolerance) > point.ask || time_value_at(kSpreadTolerance) < point.bid;
}

double trust_in(const Point& point, double error, double noise) {
  // Geman and McClure's weight, which halves at 1.6 times the noise.
  const double excess = point.is_suspect ? point.weight * error * error / (6.25 * noise * noise) : 0;
  return 1 / ((1 + excess) * (1 + excess));
}

}  // namespace warpdice::pricing::calibration
