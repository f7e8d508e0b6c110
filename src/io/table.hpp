// Tables as people and spreadsheets save them.
//
// Fields are parted by commas, semicolons, tabs, bars or spaces, and may be quoted. Columns are found by name, in any
// order and letter case, among others. Blank rows, rows that start with #, and titles above the header are passed over.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "io/input.hpp"

namespace warpdice::io {

struct TableShape {
  /// The first `required` of them must be there. Bars part a column's other names from its first, as in "lower|begin".
  std::vector<std::string_view> columns;
  std::size_t required;
  /// Whether bare numbers may come without a header, in that order.
  bool may_lack_header = false;
  /// A point or a comma, or 0 to tell from the table.
  char decimal = 0;
  /// Whether a row may start with #. A comment is then a line that has too few fields.
  bool has_free_text = false;
};

class Table {
 public:
  /// Finds the header.
  Table(std::string_view text, TableShape shape);

  /// Goes to the next row. False at the end.
  bool next();

  [[nodiscard]] std::size_t line() const { return lines_.number(); }
  [[nodiscard]] bool has(std::size_t column) const { return places_.at(column).has_value(); }

  /// Of the header, and of the row. A doubled quote stays doubled.
  [[nodiscard]] const std::vector<std::string_view>& names() const { return names_; }
  [[nodiscard]] const std::vector<std::string_view>& fields() const { return fields_; }
  [[nodiscard]] std::size_t place_of(std::size_t column) const { return places_.at(column).value_or(width_); }
  [[nodiscard]] bool is_given(std::size_t column) const { return has(column) && !field(column).empty(); }

  /// Up to 2^53, it may be written as a real number, such as 3.0 or 3e2.
  [[nodiscard]] std::int64_t whole(std::size_t column) const;

  /// A mark that may be for thousands, as in 1,234, is read as the table's other numbers use it. Throws if they do not
  /// say.
  [[nodiscard]] double real(std::size_t column) const;

  /// For a field that might not matter: none in place of the error, and that error's message.
  [[nodiscard]] std::optional<double> real_if_any(std::size_t column) const;
  [[nodiscard]] std::string why_not_real(std::size_t column) const;

  /// Throws if it is empty.
  [[nodiscard]] std::string_view text(std::size_t column) const;

 private:
  /// The marks that the table clearly uses in each role.
  struct Habits {
    std::set<char> decimal, thousands;
  };

  [[nodiscard]] std::string_view field(std::size_t column) const;
  [[nodiscard]] const Habits& habits() const;
  [[nodiscard]] char decimal_mark_for(std::size_t column, char unclear) const;
  [[nodiscard]] std::string_view name_of(std::size_t column) const;
  bool take_header(std::string_view line);
  bool take_bare_row(std::string_view line);

  TableShape shape_;
  std::string_view text_;
  Lines lines_;
  char separator_ = ',';
  std::size_t width_ = 0;
  std::vector<std::optional<std::size_t>> places_;
  std::vector<std::string_view> names_, fields_;
  bool row_is_waiting_ = false;
  mutable std::optional<Habits> habits_;
};

}  // namespace warpdice::io
