#include "pricing/formats/quote_file.hpp"

#include <fmt/ranges.h>

#include <array>
#include <cctype>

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
  kAsset
};

constexpr std::string_view kMaturityNames =
    "maturity|expiry|expiration|expiry_date|expiration_date|maturity_date|time_to_maturity|time_to_expiry|tenor|years|"
    "t";

TableShape shape_of_quotes(char decimal) {
  return {.columns = {kMaturityNames, "strike|strike_price|k",
                      "implied_volatility|volatility|implied_vol|vol|iv|sigma|mid_volatility|mid_vol|mid_iv",
                      "price|mid|mid_price|premium|option_price|settle|settlement", "bid|bid_price",
                      "ask|ask_price|offer", "bid_volatility|bid_vol|bid_iv", "ask_volatility|ask_vol|ask_iv",
                      "last|last_price", "right|type|option_type|call_put|put_call|call/put|put/call|cp|c/p|cp_flag",
                      "weight", "underlying|ticker|symbol"},
          .required = 2,
          .harmless_columns =
              "name|contract_symbol|option_symbol|currency|exchange|source|volume|open_interest|oi|bid_size|ask_size|"
              "contract_size|change|percent_change|in_the_money|last_trade_date|delta|gamma|vega|theta|rho",
          .may_have_notes = true,
          .decimal = decimal};
}

/// Such as 3M.
std::optional<double> tenor_in(std::string_view text) {
  constexpr std::string_view kUnits = "dwmy";
  constexpr std::array kInAYear{365.0, 365.0 / 7, 12.0, 1.0};
  const std::size_t unit = kUnits.find(static_cast<char>(std::tolower(static_cast<unsigned char>(text.back()))));
  const std::optional<double> count =
      unit < kUnits.size() ? number_in(trimmed(text.substr(0, text.size() - 1))) : std::nullopt;
  return count ? std::optional(*count / kInAYear.at(unit)) : std::nullopt;
}

class QuoteReader {
 public:
  QuoteReader(std::string_view text, Times times, char decimal)
      : table_(text, shape_of_quotes(decimal)), times_(std::move(times)), decimal_(decimal) {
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
      quotes.push_back({.maturity = maturity(),
                        .strike = table_.real(kStrike),
                        .volatility = fraction(kVolatility),
                        .price = number(table_.is_given(kPrice) ? kPrice : kLast),
                        .right = right(),
                        .bid = number(kBid),
                        .ask = number(kAsk),
                        .bid_volatility = fraction(kBidVolatility),
                        .ask_volatility = fraction(kAskVolatility),
                        .weight = fraction(kWeight).value_or(1),
                        .line = table_.line()});
    }
    if (quotes.empty()) {
      fail("it has a header and no quotes");
    }
    return quotes;
  }

 private:
  [[nodiscard]] std::optional<double> number(Column column) const {
    return table_.is_given(column) ? std::optional(table_.real(column)) : std::nullopt;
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
    try {
      return times_.of_date(text, "leave out the quotes that have expired");
    } catch (const InvalidArgument& complaint) {
      fail("line {}: maturity {}", table_.line(), complaint.what());
    }
  }

  [[nodiscard]] std::optional<pricing::Right> right() const {
    if (!table_.is_given(kRight)) {
      return std::nullopt;
    }
    return choice_named<pricing::Right>(trimmed(table_.text(kRight)), kRights,
                                        fmt::format("line {}: right", table_.line()));
  }

  void check_asset() {
    const std::string_view name = table_.is_given(kAsset) ? trimmed(table_.text(kAsset)) : asset_;
    if (asset_.empty()) {
      asset_ = std::string(name);
    } else if (!same_letters(name, asset_)) {
      fail(
          "line {}: the underlying is '{}', after '{}'; give the quotes of one asset, or add 'note' to that column's "
          "name",
          table_.line(), excerpt(name), excerpt(asset_));
    }
  }

  Table table_;
  Times times_;
  char decimal_;
  std::string asset_;
};

}  // namespace
}  // namespace quote_file

std::vector<pricing::OptionQuote> parse_quotes(std::string_view text, Times times, char decimal) {
  return quote_file::QuoteReader(text, std::move(times), decimal).read();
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
