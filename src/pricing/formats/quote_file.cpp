#include "pricing/formats/quote_file.hpp"

#include <fmt/ranges.h>

#include <array>
#include <cctype>
#include <cmath>
#include <limits>
#include <map>

#include "io/tables/column_names.hpp"
#include "io/tables/decimals.hpp"
#include "io/tables/table.hpp"
#include "pricing/calibration/quotes.hpp"
#include "pricing/formats/contract_keys.hpp"
#include "runtime/fail.hpp"

namespace warpdice::io {
namespace quote_file {
namespace {

enum Column : std::size_t {
  kMaturity,
  kStrike,
  kVolatility,
  kPrice,
  kBid,
  kAsk,
  kBidVolatility,
  kAskVolatility,
  kLast,
  kRight,
  kWeight,
  kAsset,
  kDate,
  kForward
};

constexpr double kNoTerm = std::numeric_limits<double>::quiet_NaN();
/// Forwards that differ by a smaller share than this are the same one, rounded.
constexpr double kForwardRounding = 1e-4;

constexpr std::string_view kMaturityNames =
    "maturity|expiry|expiration|expiry_date|expiration_date|maturity_date|time_to_maturity|time_to_expiry|tenor|years|"
    "t";

TableShape shape_of_quotes(char decimal) {
  return {.columns = {kMaturityNames, "strike|strike_price|k",
                      "implied_volatility|volatility|implied_vol|vol|iv|sigma|mid_volatility|mid_vol|mid_iv",
                      "price|mid|mid_price|premium|option_price|settle|settlement", "bid|bid_price",
                      "ask|ask_price|offer", "bid_volatility|bid_vol|bid_iv", "ask_volatility|ask_vol|ask_iv",
                      "last|last_price", "right|type|option_type|call_put|put_call|call/put|put/call|cp|c/p|cp_flag",
                      "weight", "underlying|ticker|symbol", "date|quote_date|valuation_date|as_of|as_of_date|today",
                      "forward|forward_price|fwd"},
          .required = 2,
          .harmless_columns =
              "name|contract_symbol|option_symbol|currency|exchange|source|volume|open_interest|oi|bid_size|ask_size|"
              "contract_size|change|percent_change|in_the_money|last_trade_date|delta|gamma|vega|theta|rho",
          .may_have_notes = true,
          .decimal = decimal};
}

/// What spreadsheets, data vendors and libraries write in a cell that has no value.
bool means_no_value(std::string_view text) {
  // Hyphens do not count in names, so the empty one stands for them.
  return text.find_first_of("123456789") == std::string_view::npos &&
         is_one_of(text, "|\u2013|\u2014|n/a|na|n.a.|<na>|nan|nat|null|none|#n/a|#n/a n/a|#nv|#value!|#num!|#div/0!");
}

/// Such as 3M, or ON for overnight.
std::optional<double> tenor_in(std::string_view text) {
  if (is_one_of(text, "on|o/n")) {
    return 1 / 365.0;
  }
  constexpr std::string_view kUnits = "dwmy";
  constexpr std::array kInAYear{365.0, 365.0 / 7, 12.0, 1.0};
  const std::size_t unit = kUnits.find(static_cast<char>(std::tolower(static_cast<unsigned char>(text.back()))));
  const std::optional<double> count =
      unit < kUnits.size() ? number_in(trimmed(text.substr(0, text.size() - 1))) : std::nullopt;
  return count ? std::optional(*count / kInAYear.at(unit)) : std::nullopt;
}

class QuoteReader {
 public:
  QuoteReader(std::string_view text, QuotedMarket& given, char decimal)
      : table_(text, shape_of_quotes(decimal)), market_(given.market), times_(given.times), decimal_(decimal) {
    if (!table_.has(kVolatility) && !table_.has(kPrice) && !table_.has(kLast) &&
        !(table_.has(kBid) && table_.has(kAsk)) && !(table_.has(kBidVolatility) && table_.has(kAskVolatility))) {
      fail("line {}: the quotes need a column implied_volatility or price, or the columns bid and ask, got '{}'",
           table_.line(), excerpt(fmt::format("{}", fmt::join(table_.names(), ", "))));
    }
  }

  std::vector<pricing::OptionQuote> read() {
    std::vector<pricing::OptionQuote> quotes;
    while (table_.next()) {
      if (quotes.size() == pricing::calibration::kMaxQuotes) {
        fail("line {}: there may be {} quotes at most", table_.line(), quotes.size());
      }
      check_asset();
      check_date();
      quotes.push_back(quote());
      note_forward(quotes.back().maturity);
    }
    if (quotes.empty()) {
      fail("it has a header and no quotes");
    }
    take_forwards();
    return quotes;
  }

 private:
  struct Forward {
    double price;
    std::size_t line;
  };

  [[nodiscard]] bool has_value(Column column) const {
    return table_.is_given(column) && !means_no_value(trimmed(table_.text(column)));
  }

  /// A row that lacks a term keeps its place among the quotes, without a value.
  pricing::OptionQuote quote() {
    pricing::OptionQuote quote{.maturity = has_value(kMaturity) ? maturity() : kNoTerm,
                               .strike = number(kStrike).value_or(kNoTerm),
                               .line = table_.line()};
    if (std::isnan(quote.maturity + quote.strike)) {
      return quote;
    }
    quote.volatility = fraction(kVolatility);
    quote.bid_volatility = fraction(kBidVolatility);
    quote.ask_volatility = fraction(kAskVolatility);
    quote.weight = fraction(kWeight).value_or(1);
    quote.right = right();
    if (quote.right || !table_.has(kRight)) {
      quote.price = number(has_value(kPrice) ? kPrice : kLast);
      quote.bid = number(kBid);
      quote.ask = number(kAsk);
    }
    return quote;
  }

  [[nodiscard]] std::optional<double> number(Column column) const {
    return has_value(column) ? std::optional(table_.real(column)) : std::nullopt;
  }

  [[nodiscard]] std::optional<double> fraction(Column column) const {
    const auto share = table_.is_given(column) ? percentage_in(table_.text(column), decimal_) : std::nullopt;
    return share ? share : number(column);
  }

  double maturity() {
    const std::string_view text = trimmed(table_.text(kMaturity));
    if (const std::optional<double> years = table_.real_if_any(kMaturity)) {
      return *years;
    }
    if (const std::optional<double> years = tenor_in(text)) {
      return *years;
    }
    if (!date_.empty() && !times_.calendar()) {
      set_today(times_);
    }
    try {
      return times_.of_date(text, "leave out the quotes that have expired");
    } catch (const InvalidArgument& complaint) {
      fail("line {}: maturity {}", table_.line(), complaint.what());
    }
  }

  [[nodiscard]] std::optional<pricing::Right> right() const {
    if (!has_value(kRight)) {
      return std::nullopt;
    }
    return choice_named<pricing::Right>(trimmed(table_.text(kRight)), kRights,
                                        fmt::format("line {}: right", table_.line()));
  }

  void check_asset() {
    const std::string_view name = has_value(kAsset) ? trimmed(table_.text(kAsset)) : asset_;
    if (asset_.empty()) {
      asset_ = std::string(name);
    } else if (!same_letters(name, asset_)) {
      fail(
          "line {}: the underlying is '{}', after '{}'; give the quotes of one asset, or add 'note' to that column's "
          "name",
          table_.line(), excerpt(name), excerpt(asset_));
    }
  }

  void set_today(Times& times) const {
    try {
      times.set_today(date_);
    } catch (const InvalidArgument& complaint) {
      fail("line {}: the quotes' date {}", table_.line(), complaint.what());
    }
  }

  /// The date is that of the quotes. Their time of day does not count.
  void check_date() {
    const std::string_view text = has_value(kDate) ? trimmed(table_.text(kDate)) : date_;
    const bool has_time = text.find(':') != std::string_view::npos;
    const std::string_view day = text.substr(0, has_time ? text.find_last_of(" T", text.find(':')) : text.size());
    if (day == date_) {
      return;
    }
    if (!date_.empty()) {
      fail("line {}: the date is '{}', after '{}'; give the quotes of one day, or add 'note' to that column's name",
           table_.line(), excerpt(day), excerpt(date_));
    }
    date_ = std::string(day);
    if (const std::optional<pricing::Calendar> calendar = times_.calendar(); calendar && calendar->today != date_) {
      fail(
          "line {}: the quotes' date is '{}', but today is {}; make them the same, or add 'note' to that column's name",
          table_.line(), excerpt(date_), calendar->today);
    }
  }

  void note_forward(double maturity) {
    const std::optional<double> price = maturity > 0 ? number(kForward) : std::nullopt;
    if (!price) {
      return;
    }
    if (*price <= 0) {
      fail("line {}: forward must be positive, got {}", table_.line(), *price);
    }
    const Forward& first = forwards_.try_emplace(maturity, Forward{*price, table_.line()}).first->second;
    if (std::abs(*price / first.price - 1) > kForwardRounding) {
      fail(
          "line {}: the forward is {}, after {} on line {}; give one for each maturity, or add 'note' to that column's "
          "name",
          table_.line(), *price, first.price, first.line);
    }
  }

  /// The forwards give the dividend yields, unless the market has some.
  void take_forwards() {
    if (forwards_.empty()) {
      return;
    }
    market_ = pricing::calibration::market_without_model(market_);
    const bool has_yields =
        !market_.dividend_curves.empty() || (!market_.dividends.empty() && market_.dividends[0] != 0);
    pricing::Curve yields;
    for (const auto& [maturity, forward] : forwards_) {
      const double expected = market_.spots[0] * std::exp(pricing::calibration::growth_until(market_, maturity));
      yields.times.push_back(maturity);
      yields.rates.push_back(std::log(expected / forward.price) / maturity);
      if (has_yields ? std::abs(forward.price / expected - 1) > kForwardRounding : std::abs(yields.rates.back()) >= 1) {
        fail("line {}: the forward is {}, but the market gives {:.7g}; {}, or add 'note' to that column's name",
             forward.line, forward.price, expected, has_yields ? "leave out the dividends" : "check the spot");
      }
    }
    if (!has_yields) {
      market_.dividends.clear();
      market_.dividend_curves = {std::move(yields)};
    }
  }

  Table table_;
  pricing::Market& market_;
  Times& times_;
  char decimal_;
  std::string asset_, date_;
  std::map<double, Forward> forwards_;
};

}  // namespace
}  // namespace quote_file

std::vector<pricing::OptionQuote> parse_quotes(std::string_view text, QuotedMarket& given, char decimal) {
  return quote_file::QuoteReader(text, given, decimal).read();
}

std::optional<double> percentage_in(std::string_view text, char decimal) {
  text = trimmed(text);
  if (!text.ends_with('%')) {
    return std::nullopt;
  }
  text.remove_suffix(1);
  // Spreadsheets in some countries put a no-break space before the sign.
  for (const std::string_view space : {" ", "\u00a0", "\u202f"}) {
    text.remove_suffix(text.ends_with(space) ? space.size() : 0);
  }
  const std::optional<double> percent = decimal != 0 ? number_in(text, decimal) : number_in(text);
  return percent ? std::optional(*percent / 100) : std::nullopt;
}

}  // namespace warpdice::io
