// A trade as a flat row, which may come from a CSV file, a JSON object or a data frame.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "pricing/formats/job_keys.hpp"

namespace warpdice::io {

/// The columns from `type` to `already_hit` describe an option.
enum class TradeColumn : std::uint8_t {
  id,
  type,
  right,
  strike,
  maturity,
  date_count,
  dates,
  exercise,
  option_type,
  average,
  knock,
  barrier,
  watch,
  already_hit,
  underlying,
  quantity,
  side,
  multiplier,
  script,
  spot,
  volatility,
  rate,
  dividend,
  cash_dividend,
  cash_dividend_date,
  v0,
  kappa,
  theta,
  xi,
  rho,
  heston,
  surface,
  today,
  day_count,
  method,
  tolerance,
  paths,
  steps,
  seed
};

enum class CellKind : std::uint8_t { text, real, count };

struct TradeColumnShape {
  /// With bars between them.
  std::string_view names;
  CellKind kind;
};

/// In the order of TradeColumn.
std::span<const TradeColumnShape> trade_columns();

/// The columns that desks export, and that cannot change a price.
inline constexpr std::string_view kHarmlessTradeColumns =
    "name|label|ticker|symbol|isin|cusip|book|portfolio|desk|trader|account|client|counterparty|strategy|currency|ccy|"
    "exchange|trade date";

/// None for a column that cannot change a price. Throws for one that is not known.
std::optional<TradeColumn> trade_column_named(std::string_view name);

/// Text stands for a number too if it is a percentage, a date, or an integer that a double may not hold.
using Cell = std::variant<std::monostate, double, std::string_view>;

class TradeRow {
 public:
  /// Blank text and NaN are empty cells. The text must outlive the row.
  void set(TradeColumn column, Cell cell);

  [[nodiscard]] const Cell& operator[](TradeColumn column) const { return cells_.at(static_cast<std::size_t>(column)); }
  [[nodiscard]] bool has(TradeColumn column) const { return (*this)[column].index() != 0; }

  /// Empty if it has none.
  [[nodiscard]] std::string id() const;

  /// Lays the cells that are not empty over the keys.
  void read_into(JobKeys& keys, NamedFiles& files) const;

 private:
  std::array<Cell, static_cast<std::size_t>(TradeColumn::seed) + 1> cells_;
};

}  // namespace warpdice::io
