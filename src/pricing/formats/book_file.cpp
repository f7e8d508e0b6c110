#include "pricing/formats/book_file.hpp"

#include <algorithm>
#include <cmath>

#include "io/tables/table.hpp"

namespace warpdice::io {
namespace book_file {
namespace {

TableShape table_shape() {
  TableShape shape{.columns = {},
                   .required = 0,
                   .name_column = 0,
                   .harmless_columns = kHarmlessTradeColumns,
                   .needs_full_rows = true};
  std::ranges::transform(trade_columns(), std::back_inserter(shape.columns), &TradeColumnShape::names);
  return shape;
}

class TableBook final : public BookReader {
 public:
  TableBook(std::string_view text, NamedFiles files)
      : table_(text, table_shape()),
        files_(std::move(files)),
        lines_(static_cast<std::size_t>(std::ranges::count(text, '\n'))) {
    for (const std::string& name : table_.names()) {
      try {
        if (const auto column = trimmed(name).empty() ? std::nullopt : trade_column_named(name)) {
          columns_.push_back(*column);
        }
      } catch (const InvalidArgument& error) {
        fail("line {}: the column {}", table_.line(), error.what());
      }
    }
  }

  [[nodiscard]] std::size_t rough_size() const override { return lines_; }

  bool next() override {
    failure_.clear();
    try {
      return table_.next();
    } catch (const InvalidArgument& error) {
      failure_ = error.what();
      return true;
    }
  }

  [[nodiscard]] std::string id() const override {
    const std::size_t place = table_.place_of(0);
    return table_.has(0) && place < table_.fields().size() ? table_.fields()[place] : "";
  }

  void read_into(JobKeys& keys) override {
    if (!failure_.empty()) {
      fail("{}", failure_);
    }
    for (const TradeColumn column : columns_) {
      row_.set(column, cell(static_cast<std::size_t>(column)));
    }
    row_.read_into(keys, files_);
  }

 private:
  [[nodiscard]] Cell cell(std::size_t column) const {
    const std::string_view field = table_.fields()[table_.place_of(column)];
    const CellKind kind = trade_columns()[column].kind;
    if (kind == CellKind::text || field.empty()) {
      return field;
    }
    if (kind == CellKind::count) {
      // pandas writes 12.0 in a column that has gaps.
      return field.substr(0, field.size() - (field.ends_with(".0") || field.ends_with(",0") ? 2 : 0));
    }
    try {
      // The text NaN is no empty cell: the pricer refuses it.
      const std::optional<double> number = table_.real_if_any(column);
      return number && !std::isnan(*number) ? Cell(*number) : Cell(field);
    } catch (const InvalidArgument&) {
      fail("{} is '{}', which may or may not be in thousands; write it without the mark, or with another decimal place",
           first_name(trade_columns()[column].names, 0), excerpt(field));
    }
  }

  Table table_;
  NamedFiles files_;
  std::size_t lines_;
  std::vector<TradeColumn> columns_;
  TradeRow row_;
  std::string failure_;
};

/// A trade may have a job's keys, and a table's columns as further keys.
class JsonBook final : public BookReader {
 public:
  JsonBook(std::unique_ptr<JsonDocument> document, const Json& trades, NamedFiles files)
      : document_(std::move(document)), trades_(trades.items()), files_(std::move(files)) {}

  [[nodiscard]] std::size_t rough_size() const override { return trades_.size(); }

  bool next() override {
    if (next_ == trades_.size()) {
      return false;
    }
    row_ = {};
    failure_.clear();
    const Json trade = trades_[next_++].as_root();
    // The id may come after a bad key.
    for (const Json& member : trade.is_object() ? trade.members() : std::vector<Json>()) {
      try {
        take_cell(member);
      } catch (const InvalidArgument& error) {
        failure_ = failure_.empty() ? error.what() : failure_;
      }
    }
    return true;
  }

  [[nodiscard]] std::string id() const override { return row_.id(); }

  void read_into(JobKeys& keys) override {
    if (!failure_.empty()) {
      fail("{}", failure_);
    }
    const Json trade = trades_[next_ - 1].as_root();
    keys.read(trade, files_);
    for (const auto& [key, column] : kClashes) {
      if (row_.has(column) && trade.find(key)) {
        fail(R"({} does not go with "{}"; give only one of them{})",
             first_name(trade_columns()[static_cast<std::size_t>(column)].names, 0), key,
             key == "dates" ? R"(, and a count of dates as "date_count")" : "");
      }
    }
    // The row must know that the script is the trade's own, or its other cells would replace it.
    const std::string script = trade.find("script") ? std::get<std::string>(keys.contract) : "";
    row_.set(TradeColumn::script, std::string_view(script));
    row_.read_into(keys, files_);
  }

 private:
  static constexpr auto kClashes =
      std::to_array<std::pair<std::string_view, TradeColumn>>({{"dates", TradeColumn::maturity},
                                                               {"spots", TradeColumn::spot},
                                                               {"volatilities", TradeColumn::volatility},
                                                               {"heston", TradeColumn::volatility},
                                                               {"surface", TradeColumn::volatility},
                                                               {"dividends", TradeColumn::dividend},
                                                               {"rate", TradeColumn::rate},
                                                               {"contract", TradeColumn::strike}});

  void take_cell(const Json& member) {
    const std::optional<TradeColumn> column =
        is_job_key(member.key()) ? std::nullopt : trade_column_named(member.key());
    if (!column || member.is_null()) {
      return;
    }
    if (member.is_list() || member.is_object()) {
      member.refuse("must be a number or text");
    }
    if (row_.has(*column)) {
      member.refuse("is there twice, under two names");
    }
    const bool is_real =
        member.is_number() && trade_columns()[static_cast<std::size_t>(*column)].kind != CellKind::text;
    row_.set(*column, is_real ? Cell(member.real()) : Cell(member.letters()));
  }

  std::unique_ptr<JsonDocument> document_;
  std::vector<Json> trades_;
  NamedFiles files_;
  std::size_t next_ = 0;
  TradeRow row_;
  std::string failure_;
};

class ColumnBook final : public BookReader {
 public:
  ColumnBook(std::vector<BookColumn> columns, std::size_t rows) : columns_(std::move(columns)), rows_(rows) {}

  [[nodiscard]] std::size_t rough_size() const override { return rows_; }

  bool next() override {
    if (next_ == rows_) {
      return false;
    }
    for (const BookColumn& column : columns_) {
      row_.set(column.column, std::visit([&](const auto& cells) { return Cell(cells[next_]); }, column.cells));
    }
    ++next_;
    return true;
  }

  [[nodiscard]] std::string id() const override { return row_.id(); }
  void read_into(JobKeys& keys) override { row_.read_into(keys, files_); }

 private:
  std::vector<BookColumn> columns_;
  std::size_t rows_, next_ = 0;
  NamedFiles files_;
  TradeRow row_;
};

}  // namespace
}  // namespace book_file

std::unique_ptr<BookReader> table_book(std::string_view text, NamedFiles files) {
  return std::make_unique<book_file::TableBook>(text, std::move(files));
}

std::unique_ptr<BookReader> json_book(std::unique_ptr<JsonDocument> document, const Json& trades, NamedFiles files) {
  return std::make_unique<book_file::JsonBook>(std::move(document), trades, std::move(files));
}

std::unique_ptr<BookReader> column_book(std::vector<BookColumn> columns, std::size_t rows) {
  for (auto column = columns.begin(); column != columns.end(); ++column) {
    if (std::ranges::count(columns.begin(), column, column->column, &BookColumn::column) > 0) {
      fail("there are two columns called {}",
           first_name(trade_columns()[static_cast<std::size_t>(column->column)].names, 0));
    }
  }
  return std::make_unique<book_file::ColumnBook>(std::move(columns), rows);
}

}  // namespace warpdice::io
