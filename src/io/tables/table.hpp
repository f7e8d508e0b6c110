// Reads tables as people and spreadsheets save them.
//
// Fields are separated by commas, semicolons, tabs, bars or spaces, and may be quoted. Columns are found by name, in
// any order and letter case. Blank rows, comments that start with #, and titles above the header are skipped. A column
// or a line that might change the result is never skipped: the table is refused, with the edit that it needs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "io/input.hpp"
#include "io/tables/csv.hpp"

namespace warpdice::io {

/// What a format expects of its tables. The Table's methods take a column by its number in `columns`.
struct TableShape {
  /// Bars separate a column's other names from its first, as in "lower|begin".
  std::vector<std::string_view> columns;
  /// So many of the first columns must be present. With 0, the header is the first line that names two columns.
  std::size_t required;
  /// So many of the first columns hold numbers that may be complex. They need not all be required.
  std::size_t complex_columns = 0;
  /// The column that names things. It may hold any text, even one that starts with #.
  std::optional<std::size_t> name_column = {};
  /// The names, with bars between them, of further columns that cannot change the result in this format.
  std::string_view harmless_columns = {};
  /// Whether the order of the rows matters. A column that numbers them must then increase among the rows of each name.
  bool is_ordered = false;
  /// Whether rows of bare numbers may come without a header, in the order of `columns`.
  bool may_lack_header = false;
  /// Whether lines without numbers are skipped as notes, once there has been a blank line.
  bool may_have_notes = false;
  /// Whether a row needs a separator for each column. Where an empty cell has a default, a cut row would pass unseen.
  bool needs_full_rows = false;
  /// A point or a comma, or 0 to tell the decimal mark from the table.
  char decimal = 0;
};

/// A cell's number. It has an imaginary part only if it is written with one.
struct CellNumber {
  double real = 0;
  std::optional<double> imaginary = {};
};

class Table {
 public:
  /// Finds the header. The text must outlive the table.
  Table(std::string_view text, TableShape shape);

  /// Goes to the next row. Returns false at the end.
  bool next();

  /// The line on which the current row begins.
  [[nodiscard]] std::size_t line() const { return row_.line; }
  [[nodiscard]] bool has(std::size_t column) const { return places_.at(column).has_value(); }
  [[nodiscard]] bool is_given(std::size_t column) const { return has(column) && !field(column).empty(); }

  /// All fields of the header and of the current row, in the file's order, and a column's place among them.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] const std::vector<std::string>& fields() const { return row_.fields; }
  [[nodiscard]] std::size_t place_of(std::size_t column) const { return places_.at(column).value_or(width_); }

  /// Up to 2^53, an integer may be written as a real number, such as 3.0 or 3e2.
  [[nodiscard]] std::int64_t integer(std::size_t column) const;

  /// A mark that may be for thousands, as in 1,234, is read as the table's other numbers use it. Throws if they do not
  /// show that.
  [[nodiscard]] double real(std::size_t column) const;

  /// For a field that might not matter: nothing in place of an error, and the message that the error would have had.
  [[nodiscard]] std::optional<double> real_if_any(std::size_t column) const;
  [[nodiscard]] std::string why_not_number(std::size_t column) const;

  /// Likewise for one of the complex columns.
  [[nodiscard]] std::optional<CellNumber> number_if_any(std::size_t column) const;

  /// Throws if the field is empty.
  [[nodiscard]] std::string_view text(std::size_t column) const;

 private:
  struct Row {
    /// At the row's last line.
    Lines lines;
    std::size_t line = 0;
    std::vector<std::string> fields = {};
    bool is_after_blank = false;
  };

  /// A column that the format does not know, and whose name does not show it to be harmless.
  struct UnknownColumn {
    std::size_t place;
    /// If it is, it may hold increasing numbers, and otherwise it must be empty.
    bool is_index;
    std::unordered_map<std::string, double> last_by_name = {};
  };

  /// The marks that the table clearly uses in each role.
  struct MarksInUse {
    std::set<char> decimal, thousands;
  };

  bool take_header();
  [[nodiscard]] bool is_header(char separator) const;
  bool take_bare_row();
  void find_unknown_columns();
  void check_titles(const std::vector<Lines>& titles) const;
  [[noreturn]] void refuse_header(const Lines* title) const;

  bool advance(Row& row) const;
  [[nodiscard]] bool may_be_row(const std::vector<std::string>& fields) const;
  bool take_row_with_hash(Row& row) const;
  [[nodiscard]] bool is_note(const Row& row) const;
  [[nodiscard]] std::size_t main_columns() const {
    return shape_.required > 0 ? std::max(shape_.required, shape_.complex_columns) : places_.size();
  }
  [[nodiscard]] std::size_t numbers_in(const std::vector<std::string>& fields) const;
  void check_unknown(UnknownColumn& column) const;

  [[nodiscard]] std::string_view field(std::size_t column) const;
  [[nodiscard]] std::string_view name_of(std::size_t column) const;
  [[nodiscard]] std::string listed_names(std::size_t count) const;
  [[nodiscard]] const MarksInUse& marks_in_use() const;
  [[nodiscard]] char decimal_mark_for(std::size_t column, char unclear) const;
  [[nodiscard]] std::optional<double> real_in(std::size_t column, std::string_view text) const;

  TableShape shape_;
  mutable CsvParser parser_;
  Row row_;
  /// Just before the first row.
  Lines start_;
  char separator_ = ',';
  std::size_t width_ = 0;
  std::vector<std::optional<std::size_t>> places_;
  std::vector<std::string> names_;
  std::vector<UnknownColumn> unknown_;
  mutable std::optional<MarksInUse> marks_in_use_;
};

}  // namespace warpdice::io
