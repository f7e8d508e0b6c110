#include "io/tables/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>
#include <utility>

#include "io/tables/column_names.hpp"
#include "io/tables/complex_cells.hpp"
#include "io/tables/decimals.hpp"
#include "runtime/fail.hpp"

namespace warpdice::io {
namespace {

constexpr std::string_view kSeparators = ";\t,| ";
constexpr std::size_t kMaxTitleLines = 20;

/// Such as #N/A, #DIV/0!, #NAME? or #ZAHL!, or the ### of a column that was too narrow.
bool starts_with_spreadsheet_error(std::string_view line) {
  const std::string_view field = line.substr(0, line.find_first_of(kSeparators));
  const bool is_capitals = std::ranges::none_of(field, [](char letter) { return letter >= 'a' && letter <= 'z'; });
  const bool has_more = field.size() < line.size() && line[field.size()] != ' ';
  return field == "#N/A" || field == "#NV" || (field.starts_with("###") && has_more) ||
         (is_capitals && field.size() > 3 && (field.ends_with('!') || field.ends_with('?')));
}

bool is_blank(std::string_view line) { return line.find_first_not_of(" \t,;|\"") == std::string_view::npos; }

bool may_be_comment(std::string_view line) {
  return trimmed(line).starts_with('#') && !starts_with_spreadsheet_error(trimmed(line));
}

bool is_number(std::string_view field) { return number_in(trimmed(field)).has_value(); }

bool is_complex_number(std::string_view field) {
  const std::optional<ComplexParts> parts = complex_parts(trimmed(field));
  return parts && is_number(parts->real) && is_number(parts->imaginary);
}

/// pandas names the columns 0, 1, 2 and so on if they have no names.
bool counts_from_zero(const std::vector<std::string>& fields) {
  for (std::size_t place = 0; place < fields.size(); ++place) {
    if (fields[place] != std::to_string(place)) {
      return false;
    }
  }
  return true;
}

}  // namespace

Table::Table(std::string_view text, TableShape shape)
    : shape_(std::move(shape)), row_{Lines(text)}, start_(text), places_(shape_.columns.size()) {
  std::vector<Lines> titles;
  while (titles.size() <= kMaxTitleLines && row_.lines.next()) {
    row_.line = row_.lines.number();
    const std::string_view line = row_.lines.line();
    const bool is_skipped = is_blank(line) || may_be_comment(line);
    if (!is_blank(line) && take_header()) {
      start_ = row_.lines;
      find_unknown_columns();
    } else if (!is_skipped && shape_.may_lack_header && take_bare_row()) {
      row_.lines = start_;
    } else {
      if (!is_skipped) {
        titles.push_back(row_.lines);
      }
      start_ = row_.lines;
      continue;
    }
    check_titles(titles);
    return;
  }
  refuse_header(titles.empty() ? nullptr : titles.data());
}

void Table::refuse_header(const Lines* title) const {
  if (shape_.required == 0) {
    fail("expected a header with columns such as {}, got '{}'", listed_names(std::min<std::size_t>(places_.size(), 8)),
         title == nullptr ? "" : excerpt(title->line()));
  }
  if (title == nullptr) {
    fail("it is empty, and should have the columns {}", listed_names(shape_.required));
  }
  fail("line {}: expected a header with the columns {}{}, after at most {} lines of titles, got '{}'", title->number(),
       listed_names(shape_.required), shape_.may_lack_header ? ", or a number for each" : "", kMaxTitleLines,
       excerpt(title->line()));
}

bool Table::is_header(char separator) const {
  const auto is_named = [&](std::string_view names) {
    return std::ranges::any_of(names_, [&](std::string_view name) { return is_one_of(name, names); });
  };
  if (shape_.required > 0) {
    return std::ranges::all_of(std::span(shape_.columns).first(shape_.required), is_named);
  }
  const auto known = static_cast<std::size_t>(std::ranges::count_if(shape_.columns, is_named));
  // A title in plain words may well have two of the names in it.
  return known > 0 &&
         (known == names_.size() || (separator != ' ' && (known > 1 || is_named(shape_.harmless_columns))));
}

bool Table::take_header() {
  // NumPy writes a header as a comment.
  const std::string_view line = row_.lines.line();
  const std::size_t skip = trimmed(line).starts_with('#') ? line.find('#') + 1 : 0;
  for (const char separator : kSeparators) {
    Lines lines = row_.lines;
    const auto count_of = [&](std::string_view names) {
      return std::ranges::count_if(names_, [&](std::string_view name) { return is_one_of(name, names); });
    };
    if (!parser_.read(lines, separator, names_, skip) || !is_header(separator)) {
      continue;
    }
    for (std::size_t column = 0; column < places_.size(); ++column) {
      if (count_of(shape_.columns[column]) > 1) {
        fail("line {}: there are two columns called {}", row_.line, name_of(column));
      }
      const auto found =
          std::ranges::find_if(names_, [&](std::string_view name) { return is_one_of(name, shape_.columns[column]); });
      places_[column] = found == names_.end() ? std::nullopt : std::optional<std::size_t>(found - names_.begin());
    }
    separator_ = separator;
    width_ = names_.size();
    row_.lines = lines;
    return true;
  }
  names_.clear();
  return false;
}

bool Table::take_bare_row() {
  std::vector<std::string>& fields = row_.fields;
  for (const char separator : kSeparators) {
    Lines lines = row_.lines;
    if (!parser_.read(lines, separator, fields) || fields.size() < shape_.required || fields.size() > places_.size() ||
        !std::ranges::all_of(fields, is_number)) {
      continue;
    }
    if (counts_from_zero(fields)) {
      fail("line {}: '{}' may be a row, or the header that pandas writes; put the names {} above it or in its place",
           row_.line, excerpt(lines.line()), listed_names(fields.size()));
    }
    for (std::size_t column = 0; column < fields.size(); ++column) {
      places_[column] = column;
    }
    separator_ = separator;
    width_ = fields.size();
    return true;
  }
  return false;
}

void Table::find_unknown_columns() {
  for (std::size_t place = 0; place < width_; ++place) {
    const std::string_view name = trimmed(names_[place]);
    const bool is_known = std::ranges::count(places_, std::optional(place)) > 0;
    const bool is_harmless = !name.empty() && (names_notes(name) || is_one_of(name, shape_.harmless_columns));
    // pandas and R write their index as a first column without a name.
    const bool is_index = names_index(name) || (name.empty() && place == 0);
    if (!is_known && !is_harmless && (!is_index || shape_.is_ordered)) {
      unknown_.push_back({place, is_index});
    }
  }
}

/// Refuses a title that may be a row or, where the header is optional, a header with other names.
void Table::check_titles(const std::vector<Lines>& titles) const {
  std::vector<std::string> fields;
  for (const Lines& title : titles) {
    if (Lines lines = title; !parser_.read(lines, separator_, fields) || fields.empty()) {
      continue;
    }
    if (names_.empty() && (fields.size() == width_ || is_number(fields.front()))) {
      refuse_header(&title);
    }
    const auto is_first = [&](std::string_view names) { return is_one_of(fields.front(), names); };
    if (shape_.required == 0 && fields.size() > 1 && std::ranges::any_of(shape_.columns, is_first)) {
      fail("line {}: '{}' looks like a setting, and is above the header on line {}; make it a column or remove it",
           title.number(), excerpt(title.line()), row_.line);
    }
    if (numbers_in(fields) >= 2) {
      fail("line {}: '{}' looks like a row, and is above the header on line {}; move it or remove it", title.number(),
           excerpt(title.line()), row_.line);
    }
  }
}

/// Counts the main columns that hold a number.
std::size_t Table::numbers_in(const std::vector<std::string>& fields) const {
  std::size_t count = 0;
  for (std::size_t column = 0; column < main_columns(); ++column) {
    const std::size_t place = place_of(column);
    if (column != shape_.name_column && has(column) && place < fields.size()) {
      count +=
          is_number(fields[place]) || (column < shape_.complex_columns && is_complex_number(fields[place])) ? 1U : 0U;
    }
  }
  return count;
}

/// For a line that starts with #. Where no column is required, a row may have no numbers at all.
bool Table::may_be_row(const std::vector<std::string>& fields) const {
  if (shape_.required > 0) {
    return numbers_in(fields) >= 2;
  }
  return numbers_in(fields) > 0 || (fields.size() > 1 && !fields.front().starts_with("# "));
}

/// Reads a line that starts with # if it is a row and not a comment.
bool Table::take_row_with_hash(Row& row) const {
  const bool starts_with_name = shape_.name_column && place_of(*shape_.name_column) == 0;
  const bool starts_with_number = !starts_with_name && std::ranges::count(places_, std::optional<std::size_t>(0)) > 0;
  Lines lines = row.lines;
  if (starts_with_number || !parser_.read(lines, separator_, row.fields) || !may_be_row(row.fields) ||
      (separator_ == ' ' && row.fields.front() == "#" && row.fields.size() != width_)) {
    return false;
  }
  if (!starts_with_name || row.fields.front().starts_with("# ")) {
    fail("line {}: '{}' may be a row or a comment; put its first field in quotes to keep it, or remove the line",
         row.line, excerpt(row.lines.line()));
  }
  row.lines = lines;
  return true;
}

bool Table::is_note(const Row& row) const {
  if (!shape_.may_have_notes || !row.is_after_blank || numbers_in(row.fields) > 0) {
    return false;
  }
  const auto is_there = [&](std::string_view names) {
    return std::ranges::any_of(row.fields, [&](std::string_view field) { return is_one_of(field, names); });
  };
  if (std::ranges::all_of(std::span(shape_.columns).first(shape_.required), is_there) &&
      !std::ranges::equal(row.fields, names_, same_letters)) {
    fail("line {}: a second table begins here, with other columns; give all rows one header", row.line);
  }
  return true;
}

bool Table::advance(Row& row) const {
  while (row.lines.next()) {
    const std::string_view line = row.lines.line();
    row.line = row.lines.number();
    if (is_blank(line) || (may_be_comment(line) && !take_row_with_hash(row))) {
      row.is_after_blank = true;
      continue;
    }
    if (!may_be_comment(line) && !parser_.read(row.lines, separator_, row.fields)) {
      fail("line {}: a quote is not closed, in '{}'; a quote within quotes is written twice", row.line, excerpt(line));
    }
    if (!is_note(row)) {
      return true;
    }
  }
  return false;
}

bool Table::next() {
  if (!advance(row_)) {
    return false;
  }
  if (row_.fields.size() > width_) {
    fail("line {}: expected {} fields, got {}{}", line(), width_, row_.fields.size(),
         separator_ == ',' ? "; a number with a comma in it needs quotes" : "");
  }
  if (shape_.needs_full_rows && parser_.last_width() < width_) {
    fail("line {}: expected {} fields, got {}{}", line(), width_, parser_.last_width(),
         separator_ == ' ' ? "" : "; an empty cell needs its separator too");
  }
  row_.fields.resize(width_);
  for (UnknownColumn& column : unknown_) {
    check_unknown(column);
  }
  return true;
}

void Table::check_unknown(UnknownColumn& column) const {
  const std::string_view value = trimmed(row_.fields[column.place]);
  if (value.empty() && column.last_by_name.empty()) {
    return;
  }
  if (const std::optional<double> number = column.is_index ? number_in(value) : std::nullopt) {
    const std::string_view name = shape_.name_column && has(*shape_.name_column) ? field(*shape_.name_column) : "";
    const auto [last, is_first] = column.last_by_name.try_emplace(std::string(name), *number);
    if (is_first || std::exchange(last->second, *number) < *number) {
      return;
    }
  }
  const std::string_view name = trimmed(names_[column.place]);
  fail("line {}: {} {}, and may change the result; rename it to one of {}, or add 'note' to its name, or remove it",
       line(),
       name.empty() ? fmt::format("column {}", column.place + 1) : fmt::format("the column '{}'", excerpt(name)),
       column.is_index ? "does not number the rows in order"
       : name.empty()  ? "has no name"
                       : "is not known",
       listed_names(shape_.columns.size()));
}

std::string_view Table::field(std::size_t column) const { return trimmed(row_.fields.at(place_of(column))); }

std::string_view Table::name_of(std::size_t column) const {
  return shape_.columns[column].substr(0, shape_.columns[column].find('|'));
}

std::string Table::listed_names(std::size_t count) const {
  std::string list;
  for (std::size_t column = 0; column < count; ++column) {
    list.append(column > 0 ? ", " : "").append(name_of(column));
  }
  return list;
}

std::string_view Table::text(std::size_t column) const {
  if (field(column).empty()) {
    fail("line {}: {} is missing", line(), name_of(column));
  }
  return row_.fields[place_of(column)];
}

/// Looks through the whole table once.
const Table::MarksInUse& Table::marks_in_use() const {
  if (marks_in_use_) {
    return *marks_in_use_;
  }
  MarksInUse& seen = marks_in_use_.emplace();
  const auto take_marks = [&seen](std::string_view number) {
    const Marks marks = marks_in(number);
    const bool is_new = (marks.decimal != 0 && !seen.decimal.contains(marks.decimal)) ||
                        (marks.thousands != 0 && !seen.thousands.contains(marks.thousands));
    if (is_new && number_in(number)) {
      seen.decimal.insert(marks.decimal);
      seen.thousands.insert(marks.thousands);
    }
  };
  for (Row row{start_}; advance(row);) {
    for (std::size_t column = 0; column < main_columns(); ++column) {
      const bool is_there = column != shape_.name_column && place_of(column) < row.fields.size();
      const std::string_view other = is_there ? trimmed(row.fields[place_of(column)]) : "";
      if (const auto parts = column < shape_.complex_columns ? complex_parts(other) : std::nullopt) {
        take_marks(parts->real);
        take_marks(parts->imaginary);
      } else {
        take_marks(other);
      }
    }
  }
  return seen;
}

char Table::decimal_mark_for(std::size_t column, char unclear) const {
  const char other = unclear == '.' ? ',' : '.';
  const bool is_decimal = marks_in_use().decimal.contains(unclear);
  const bool is_thousands = marks_in_use().thousands.contains(unclear);
  if (is_thousands && !is_decimal) {
    return other;
  }
  // Spreadsheets separate fields by semicolons where the comma is the decimal mark.
  const bool is_usual = (unclear == ',') == (separator_ == ';');
  if (is_thousands || marks_in_use().decimal.contains(other) || !(is_decimal || is_usual)) {
    fail("line {}: {} is '{}', which may or may not be in thousands; give the decimal mark, as by --decimal {}", line(),
         name_of(column), field(column), unclear);
  }
  return unclear;
}

/// Reads a field, or one part of a complex one.
std::optional<double> Table::real_in(std::size_t column, std::string_view text) const {
  if (shape_.decimal != 0) {
    return number_in(text, shape_.decimal);
  }
  const char unclear = marks_in(text).unclear;
  const std::optional<double> value = number_in(text);
  return value && unclear != 0 ? number_in(text, decimal_mark_for(column, unclear)) : value;
}

std::optional<double> Table::real_if_any(std::size_t column) const { return real_in(column, field(column)); }

std::optional<CellNumber> Table::number_if_any(std::size_t column) const {
  const std::string_view cell = field(column);
  const std::optional<ComplexParts> parts = complex_parts(cell);
  const std::optional<double> real = real_in(column, parts ? parts->real : cell);
  if (!real) {
    return std::nullopt;
  }
  if (!parts) {
    return CellNumber{*real};
  }
  const std::optional<double> size = real_in(column, parts->imaginary);
  return size ? std::optional(CellNumber{*real, parts->is_subtracted ? -*size : *size}) : std::nullopt;
}

std::string Table::why_not_number(std::size_t column) const {
  const std::string_view cell = field(column);
  if (cell.empty()) {
    return fmt::format("line {}: {} is missing", line(), name_of(column));
  }
  const bool is_pair = cell.starts_with('(') && cell.find(',') != std::string_view::npos;
  const bool may_be_complex =
      column < shape_.complex_columns && (is_pair || cell.find_first_of("ijIJ") != std::string_view::npos);
  return fmt::format("line {}: {} must be a number that f64 can hold, got '{}'{}", line(), name_of(column),
                     excerpt(cell), may_be_complex ? "; write a complex number as 1+2j or 1+2i" : "");
}

double Table::real(std::size_t column) const {
  const std::optional<double> value = real_if_any(column);
  if (!value) {
    fail("{}", why_not_number(column));
  }
  return *value;
}

std::int64_t Table::integer(std::size_t column) const {
  const std::string_view digits = trimmed(text(column));
  const std::string_view name = name_of(column);
  std::int64_t exact = 0;
  if (const auto [end, error] = std::from_chars(digits.begin(), digits.end(), exact);
      error == std::errc() && end == digits.end()) {
    return exact;
  }
  const std::optional<double> value = number_in(digits);
  if (value && marks_in(digits).unclear != 0) {
    fail("line {}: {} is '{}', which may or may not be in thousands; write it without the mark", line(), name, digits);
  }
  if (!value || *value != std::floor(*value) || std::abs(*value) > 0x1p53) {
    fail("line {}: {} must be an integer{}, got '{}'", line(), name,
         value && std::abs(*value) > 0x1p53 ? " of 64 bits, with all its digits" : "", excerpt(digits));
  }
  return static_cast<std::int64_t>(*value);
}

}  // namespace warpdice::io
