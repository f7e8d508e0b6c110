#include "pricing/formats/trade_row.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "io/input.hpp"
#include "io/numbers.hpp"
#include "io/tables/column_names.hpp"
#include "io/tables/decimals.hpp"
#include "pricing/market/validation.hpp"

namespace warpdice::io {
namespace trade_row {
namespace {

using Column = TradeColumn;

constexpr auto kColumns = std::to_array<TradeColumnShape>({
    {"id|trade|trade_id|deal|deal_id|reference|ref", CellKind::text},
    {"type|product|product_type|instrument_type|contract_type", CellKind::text},
    {"right|call_put|put_call|call/put|put/call|cp|c/p|p/c", CellKind::text},
    {"strike|strike_price|k", CellKind::real},
    {"maturity|expiry|expiration|maturity_date|expiry_date|expiration_date|time_to_maturity|time_to_expiry|years|t",
     CellKind::real},
    {"date_count|count|n_dates|num_dates|fixings|observations|exercise_dates", CellKind::count},
    {"dates", CellKind::count},
    {"exercise|style|exercise_style|exercise_type", CellKind::text},
    {"option_type", CellKind::text},
    {"average|averaging|average_type", CellKind::text},
    {"knock|barrier_type|barrier_knock", CellKind::text},
    {"barrier|barrier_level|level", CellKind::real},
    {"watch|barrier_watch|monitoring", CellKind::text},
    {"already_hit|barrier_hit", CellKind::text},
    {"underlying|underlier", CellKind::text},
    {"quantity|qty|position|units|contracts", CellKind::real},
    {"side|direction|buy_sell|buy/sell|long_short|long/short", CellKind::text},
    {"multiplier|contract_size", CellKind::real},
    {"script", CellKind::text},
    {"spot|spots|spot_price|underlying_price|s|s0", CellKind::real},
    {"volatility|volatilities|vol|sigma|implied_volatility|implied_vol|iv", CellKind::real},
    {"rate|interest_rate|risk_free_rate|r", CellKind::real},
    {"dividend|dividends|dividend_yield|div_yield|div|yield|q", CellKind::real},
    {"cash_dividend|dividend_amount", CellKind::real},
    {"cash_dividend_date|cash_dividend_time|dividend_date|dividend_time|ex_date|ex_dividend_date", CellKind::real},
    {"v0|heston_v0", CellKind::real},
    {"kappa|heston_kappa", CellKind::real},
    {"theta|heston_theta", CellKind::real},
    {"xi|heston_xi|vol_of_vol", CellKind::real},
    {"rho|heston_rho", CellKind::real},
    {"heston", CellKind::text},
    {"surface", CellKind::text},
    {"today|valuation_date|pricing_date|as_of|as_of_date", CellKind::text},
    {"day_count", CellKind::text},
    {"method", CellKind::text},
    {"tolerance", CellKind::real},
    {"paths", CellKind::count},
    {"steps", CellKind::count},
    {"seed", CellKind::count},
});
static_assert(kColumns.size() == static_cast<std::size_t>(Column::seed) + 1);

std::string_view title_of(Column column) { return first_name(kColumns.at(static_cast<std::size_t>(column)).names, 0); }

class Reader {
 public:
  Reader(const TradeRow& row, JobKeys& keys, NamedFiles& files) : row_(row), keys_(keys), files_(files) {}

  void read() {
    read_market();
    read_model();
    read_contract();
    const auto small_count = [&](Column column, std::uint64_t most) {
      return row_.has(column) ? std::optional(static_cast<std::uint32_t>(count(column, 1, most))) : std::nullopt;
    };
    const auto any_count = [&](Column column) {
      return row_.has(column) ? std::optional(count(column, 0, UINT64_MAX)) : std::nullopt;
    };
    keys_.sampling.change({.paths = any_count(Column::paths),
                           .tolerance = real_if_any(Column::tolerance),
                           .steps = small_count(Column::steps, pricing::kMaxDates),
                           .method = choice<pricing::Method>(Column::method, kMethods),
                           .seed = any_count(Column::seed)});
  }

 private:
  [[nodiscard]] std::string_view raw_text(Column column) const {
    if (const auto* const number = std::get_if<double>(&row_[column])) {
      fail("{} must be text, got {}", title_of(column), *number);
    }
    return row_.has(column) ? std::get<std::string_view>(row_[column]) : "";
  }

  [[nodiscard]] std::string_view text(Column column) const { return trimmed(raw_text(column)); }

  [[nodiscard]] double real(Column column) const {
    if (const auto* const number = std::get_if<double>(&row_[column])) {
      return *number;
    }
    const std::string_view typed = text(column);
    if (typed.empty()) {
      fail("{} is missing", title_of(column));
    }
    // An exponent gives the same bits as the fraction would.
    const std::optional<double> number =
        typed.ends_with('%') ? number_in(std::string(trimmed(typed.substr(0, typed.size() - 1))) + "e-2")
                             : number_in(typed, '.');
    if (!number) {
      fail("{} must be a number, got '{}'", title_of(column), excerpt(typed));
    }
    return *number;
  }

  [[nodiscard]] std::optional<double> real_if_any(Column column) const {
    return row_.has(column) ? std::optional(real(column)) : std::nullopt;
  }

  [[nodiscard]] std::uint64_t count(Column column, std::uint64_t least, std::uint64_t most) const {
    const auto* const number = std::get_if<double>(&row_[column]);
    const std::uint64_t value =
        parse_unsigned(number != nullptr ? fmt::to_string(*number) : std::string(text(column)), title_of(column));
    if (value < least || value > most) {
      fail("{} must be from {} to {}, got {}", title_of(column), least, most, value);
    }
    return value;
  }

  template <class Choice>
  [[nodiscard]] std::optional<Choice> choice(Column column, ChoiceNames names) const {
    return row_.has(column) ? std::optional(choice_named<Choice>(text(column), names, title_of(column))) : std::nullopt;
  }

  [[nodiscard]] std::optional<bool> flag(Column column) const {
    constexpr ChoiceNames kFlags = "false|no|n|0|0.0,true|yes|y|1|1.0";
    const auto* const number = std::get_if<double>(&row_[column]);
    return number != nullptr ? choice_named<bool>(fmt::to_string(*number), kFlags, title_of(column))
                             : choice<bool>(column, kFlags);
  }

  /// The calendar's complaints follow the name of their column.
  template <class Read>
  static auto complaining_of(Column column, const Read& read) {
    try {
      return read();
    } catch (const InvalidArgument& complaint) {
      fail("{} {}", title_of(column), complaint.what());
    }
  }

  double time(Column column, std::string_view if_past) {
    if (!std::holds_alternative<std::string_view>(row_[column]) || number_in(text(column))) {
      return real(column);
    }
    return complaining_of(column, [&] { return keys_.market.times.of_date(text(column), if_past); });
  }

  [[nodiscard]] std::optional<Column> first_given(Column first, Column last) const {
    for (auto place = static_cast<std::size_t>(first); place <= static_cast<std::size_t>(last); ++place) {
      if (row_.has(static_cast<Column>(place))) {
        return static_cast<Column>(place);
      }
    }
    return std::nullopt;
  }

  void read_market() {
    MarketKeys& market = keys_.market;
    if (const std::string_view today = text(Column::today); !today.empty()) {
      complaining_of(Column::today, [&] { market.times.set_today(today); });
    }
    if (const auto day_count = choice<pricing::DayCount>(Column::day_count, kDayCounts)) {
      complaining_of(Column::day_count, [&, chosen = *day_count] { market.times.set_day_count(chosen); });
    }
    if (row_.has(Column::spot)) {
      market.spots = {real(Column::spot)};
    }
    if (row_.has(Column::rate)) {
      market.rate = real(Column::rate);
    }
    if (row_.has(Column::dividend)) {
      market.dividends = for_all_assets(MarketKeys::Rate(real(Column::dividend)));
    }
    if (first_given(Column::cash_dividend, Column::cash_dividend_date)) {
      auto& cash = market.cash_dividends.emplace();
      if (const double amount = real(Column::cash_dividend); amount != 0) {
        cash.push_back({{time(Column::cash_dividend_date, "leave out a dividend that is past")}, {amount}});
      }
    }
  }

  void read_model() {
    const std::optional<Column> parameter = first_given(Column::v0, Column::rho);
    std::optional<Column> given = parameter;
    for (const Column column : {Column::volatility, Column::heston, Column::surface}) {
      if (row_.has(column) && given) {
        fail("{} and {} give two models; leave one of them empty", title_of(column), title_of(*given));
      }
      given = row_.has(column) ? column : given;
    }
    if (!given) {
      return;
    }
    keys_.model.reset();
    if (parameter) {
      read_heston();
    } else if (given == Column::volatility) {
      keys_.market.model = for_all_assets(real(Column::volatility));
      keys_.market.calibrated_with.clear();
    } else {
      keys_.market.read_model_file(title_of(*given), text(*given), files_);
    }
  }

  void read_heston() {
    const auto* const shared = std::get_if<PerAsset<pricing::Heston>>(&keys_.market.model);
    PerAsset<pricing::Heston> models = shared != nullptr ? *shared : for_all_assets(pricing::Heston{});
    const auto take = [&](Column column, double& value) {
      value = shared != nullptr && !row_.has(column) ? value : real(column);
    };
    for (pricing::Heston& model : models.entries) {
      take(Column::v0, model.v0);
      take(Column::kappa, model.kappa);
      take(Column::theta, model.theta);
      take(Column::xi, model.xi);
      take(Column::rho, model.rho);
    }
    keys_.market.model = std::move(models);
  }

  void read_contract() {
    const bool says_script = row_.has(Column::type) && place_among(text(Column::type), "script");
    const std::optional<Column> term = first_given(says_script ? Column::right : Column::type, Column::already_hit);
    if (row_.has(Column::script)) {
      keys_.contract = std::string(raw_text(Column::script));
    }
    const bool has_script = std::holds_alternative<std::string>(keys_.contract);
    if (says_script && !has_script) {
      fail("the type is script, and the script is missing");
    }
    if (term && (says_script || row_.has(Column::script))) {
      fail("a script has its own payoff and dates, so {} must be empty", title_of(*term));
    }
    if (term || std::holds_alternative<OptionKeys>(keys_.contract)) {
      read_option(std::holds_alternative<OptionKeys>(keys_.contract) ? std::get<OptionKeys>(keys_.contract)
                                                                     : keys_.contract.emplace<OptionKeys>());
      read_dates();
    } else if (auto* const note = std::get_if<NoteKeys>(&keys_.contract)) {
      note->terms.notional *= size(1);
    } else if (has_script && size(1) != 1) {
      fail("a script has no quantity; multiply its payments instead");
    }
  }

  /// The signed number of units.
  [[nodiscard]] double size(double shared) const {
    const double quantity = real_if_any(Column::quantity).value_or(shared);
    const std::optional<bool> is_short = choice<bool>(Column::side, "buy|b|long|bought,sell|s|short|sold");
    if (is_short && quantity < 0) {
      fail("the quantity is negative, and there is a side too; give the sign in only one of them");
    }
    return (is_short.value_or(false) ? -quantity : quantity) * real_if_any(Column::multiplier).value_or(1);
  }

  /// Desks use "type" for the kind of option, or for call and put.
  void read_kind(OptionKeys& option) const {
    std::optional<pricing::Right> right = choice<pricing::Right>(Column::right, kRights);
    std::optional<ContractType> type;
    const auto take = [](auto& taken, auto value, Column column) {
      if (taken && *taken != value) {
        fail("{} contradicts another column", title_of(column));
      }
      taken = value;
    };
    for (const Column column : {Column::type, Column::option_type}) {
      if (const auto place = row_.has(column) ? place_among(text(column), kRights) : std::nullopt) {
        take(right, static_cast<pricing::Right>(*place), column);
      } else if (const auto kind = choice<ContractType>(column, kContractTypes)) {
        take(type, *kind, column);
      }
    }
    if (type == ContractType::autocallable) {
      fail("an autocallable note does not fit in a row; give it as a script, or in a JSON book");
    }
    overlay(option.right, right);
    overlay(option.type, type);
    if (first_given(Column::type, Column::already_hit)) {
      option.type = option.type.value_or(ContractType::european);
    }
  }

  void read_option(OptionKeys& option) const {
    read_kind(option);
    overlay(option.strike, real_if_any(Column::strike));
    overlay(option.exercise, choice<pricing::Exercise>(Column::exercise, kExercises));
    overlay(option.average, choice<pricing::Average>(Column::average, kAverages));
    overlay(option.knock, choice<pricing::Knock>(Column::knock, kKnocks));
    overlay(option.level, real_if_any(Column::barrier));
    overlay(option.watch, choice<pricing::Monitoring>(Column::watch, kMonitorings));
    overlay(option.already_hit, flag(Column::already_hit));
    option.quantity = size(option.quantity.value_or(1));
    // Anything else in this column is the name of the asset.
    if (const auto* const name = std::get_if<std::string_view>(&row_[Column::underlying])) {
      if (const auto place = place_among(*name, kUnderlyings)) {
        option.underlying = static_cast<pricing::Underlying>(*place);
      }
    }
  }

  void read_dates() {
    DateKeys& dates = keys_.dates;
    if (dates.list && first_given(Column::maturity, Column::date_count)) {
      dates.maturity = dates.list->empty() ? std::nullopt : std::optional(dates.list->back());
      dates.list.reset();
    }
    if (row_.has(Column::maturity)) {
      dates.maturity = time(Column::maturity, "leave out a trade that has expired");
    }
    if (row_.has(Column::date_count)) {
      dates.count = count(Column::date_count, 1, pricing::kMaxDates);
    }
    if (row_.has(Column::dates)) {
      // In a job, a number of this name is the maturity.
      if (!row_.has(Column::maturity) || row_.has(Column::date_count)) {
        fail("dates may be a maturity or a count; rename the column to maturity or date_count");
      }
      dates.count = count(Column::dates, 1, pricing::kMaxDates);
    }
  }

  const TradeRow& row_;
  JobKeys& keys_;
  NamedFiles& files_;
};

}  // namespace
}  // namespace trade_row

std::span<const TradeColumnShape> trade_columns() { return trade_row::kColumns; }

std::optional<TradeColumn> trade_column_named(std::string_view name) {
  static const auto kByName = [] {
    std::unordered_map<std::string, TradeColumn> all;
    for (std::size_t place = 0; place < trade_columns().size(); ++place) {
      for (const std::string_view one : split_list(trade_columns()[place].names, '|')) {
        all.emplace(folded(one), static_cast<TradeColumn>(place));
      }
    }
    return all;
  }();
  if (const auto found = kByName.find(folded(name)); found != kByName.end()) {
    return found->second;
  }
  // A column N is as likely to count steps or contracts as to number the rows.
  if (!names_notes(name) && (!names_index(name) || is_one_of(name, "n|number")) &&
      !is_one_of(name, kHarmlessTradeColumns)) {
    std::string known;
    for (const TradeColumnShape& column : trade_columns()) {
      known.append(known.empty() ? "" : ", ").append(first_name(column.names, 0));
    }
    fail(
        "'{}' is not known, and may change the result; add 'note' to its name, or remove it, or rename it to one of {}",
        excerpt(name), known);
  }
  return std::nullopt;
}

void TradeRow::set(TradeColumn column, Cell cell) {
  const auto* const number = std::get_if<double>(&cell);
  const auto* const text = std::get_if<std::string_view>(&cell);
  const bool is_empty = (number != nullptr && std::isnan(*number)) || (text != nullptr && trimmed(*text).empty());
  cells_.at(static_cast<std::size_t>(column)) = is_empty ? Cell() : cell;
}

std::string TradeRow::id() const {
  const Cell& cell = (*this)[TradeColumn::id];
  if (const auto* const number = std::get_if<double>(&cell)) {
    return fmt::to_string(*number);
  }
  return has(TradeColumn::id) ? std::string(std::get<std::string_view>(cell)) : "";
}

void TradeRow::read_into(JobKeys& keys, NamedFiles& files) const { trade_row::Reader(*this, keys, files).read(); }

}  // namespace warpdice::io
