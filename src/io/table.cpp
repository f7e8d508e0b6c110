#include "io/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>
#include <utility>

#include "io/decimals.hpp"
#include "runtime/fail.hpp"

namespace warpdice::io {
namespace {

/// A space stands for any run of spaces and tabs.
constexpr std::string_view kSeparators = ";\t,| ";
constexpr std::size_t kMostTitleLines = 20;

/// Without quotes, spaces, or empty fields at the end. A doubled quote stays doubled.
void split(std::string_view line, char separator, std::vector<std::string_view>& fields) {
  fields.clear();
  bool is_quoted = false;
  for (std::size_t start = 0, end = 0; end <= line.size(); ++end) {
    if (end == line.size() || (!is_quoted && (line[end] == separator || (separator == ' ' && line[end] == '\t')))) {
      std::string_view field = trimmed(line.substr(start, end - start));
      if (field.size() >= 2 && field.starts_with('"') && field.ends_with('"')) {
        field = trimmed(field.substr(1, field.size() - 2));
      }
      if (separator != ' ' || !field.empty()) {
        fields.push_back(field);
      }
      start = end + 1;
    } else if (line[end] == '"' && trimmed(line.substr(start, end + 1 - start)).starts_with('"')) {
      is_quoted = !is_quoted;
    }
  }
  while (!fields.empty() && fields.back().empty()) {
    fields.pop_back();
  }
}

/// Such as #N/A, #DIV/0!, #NAME? or #ZAHL!, or a column that was too narrow.
bool starts_with_spreadsheet_error(std::string_view line) {
  const std::string_view field = line.substr(0, line.find_first_of(kSeparators));
  const bool is_capitals = std::ranges::none_of(field, [](char letter) { return letter >= 'a' && letter <= 'z'; });
  const bool has_more = field.size() < line.size() && line[field.size()] != ' ';
  return field == "#N/A" || field == "#NV" || (field.starts_with("###") && has_more) ||
         (is_capitals && field.size() > 3 && (field.ends_with('!') || field.ends_with('?')));
}

bool is_blank_or_comment(std::string_view line) {
  return line.find_first_not_of(" \t,;|\"") == std::string_view::npos ||
         (trimmed(line).starts_with('#') && !starts_with_spreadsheet_error(trimmed(line)));
}

bool is_one_of(std::string_view field, std::string_view names) {
  const std::size_t bar = names.find('|');
  return same_letters(field, names.substr(0, bar)) ||
         (bar != std::string_view::npos && is_one_of(field, names.substr(bar + 1)));
}

}  // namespace

std::string_view Table::name_of(std::size_t column) const {
  return shape_.columns[column].substr(0, shape_.columns[column].find('|'));
}

Table::Table(std::string_view text, TableShape shape)
    : shape_(std::move(shape)), text_(text), lines_(text), places_(shape_.columns.size()) {
  std::string_view title;
  std::size_t title_line = 0;
  for (std::size_t titles = 0; titles < kMostTitleLines && lines_.next();) {
    // NumPy writes a header as a comment.
    const std::string_view line = lines_.line();
    if (take_header(trimmed(line).starts_with('#') ? trimmed(line).substr(1) : line)) {
      return;
    }
    if (is_blank_or_comment(line)) {
      continue;
    }
    if (shape_.may_lack_header && take_bare_row(line)) {
      // What has as many fields as a row, or starts like one, is no title.
      std::vector<std::string_view> words;
      split(title, separator_, words);
      if (words.empty() || (words.size() != width_ && !number_in(words.front()))) {
        return;
      }
      break;
    }
    if (titles++ == 0) {
      title = line;
      title_line = lines_.number();
    }
  }
  const std::string names = fmt::to_string(fmt::join(std::span(shape_.columns).first(shape_.required), ", "));
  if (title.empty()) {
    fail("it is empty, and should have the columns {}", names);
  }
  fail("line {}: expected a header with the columns {}{}, got '{}'", title_line, names,
       shape_.may_lack_header ? ", or a number for each" : "", excerpt(title));
}

bool Table::take_header(std::string_view line) {
  for (const char separator : kSeparators) {
    split(line, separator, fields_);
    for (std::size_t column = 0; column < places_.size(); ++column) {
      const auto is_named = [&](std::string_view field) { return is_one_of(field, shape_.columns[column]); };
      const auto found = std::ranges::find_if(fields_, is_named);
      places_[column] = found == fields_.end() ? std::nullopt : std::optional<std::size_t>(found - fields_.begin());
    }
    if (std::ranges::count(std::span(places_).first(shape_.required), std::optional<std::size_t>()) > 0) {
      continue;
    }
    for (const std::string_view name : shape_.columns) {
      if (std::ranges::count_if(fields_, [&](std::string_view field) { return is_one_of(field, name); }) > 1) {
        fail("line {}: there are two columns called {}", lines_.number(), name);
      }
    }
    separator_ = separator;
    width_ = fields_.size();
    names_ = fields_;
    return true;
  }
  return false;
}

bool Table::take_bare_row(std::string_view line) {
  for (const char separator : kSeparators) {
    split(line, separator, fields_);
    if (fields_.size() >= shape_.required && fields_.size() <= places_.size() &&
        std::ranges::all_of(fields_, [](std::string_view field) { return number_in(field).has_value(); })) {
      for (std::size_t column = 0; column < places_.size(); ++column) {
        places_[column] = column < fields_.size() ? std::optional(column) : std::nullopt;
      }
      separator_ = separator;
      width_ = fields_.size();
      row_is_waiting_ = true;
      return true;
    }
  }
  return false;
}

bool Table::next() {
  while (!std::exchange(row_is_waiting_, false)) {
    if (!lines_.next()) {
      return false;
    }
    split(lines_.line(), separator_, fields_);
    if (!is_blank_or_comment(lines_.line()) || (shape_.has_free_text && fields_.size() >= shape_.required)) {
      break;
    }
  }
  if (fields_.size() > width_) {
    fail("line {}: expected {} fields, got {}{}", line(), width_, fields_.size(),
         separator_ == ',' ? "; a number with a comma in it needs quotes" : "");
  }
  fields_.resize(width_);
  return true;
}

std::string_view Table::field(std::size_t column) const { return fields_.at(place_of(column)); }

std::string_view Table::text(std::size_t column) const {
  if (field(column).empty()) {
    fail("line {}: {} is missing", line(), name_of(column));
  }
  return field(column);
}

/// Looks through the whole table once.
const Table::Habits& Table::habits() const {
  if (habits_) {
    return *habits_;
  }
  Habits& seen = habits_.emplace();
  std::vector<std::string_view> fields;
  for (Lines lines(text_); lines.next();) {
    split(is_blank_or_comment(lines.line()) ? "" : lines.line(), separator_, fields);
    for (const std::optional<std::size_t> place : std::span(places_).first(shape_.required)) {
      const std::string_view other = place && *place < fields.size() ? fields[*place] : "";
      const Marks marks = marks_in(other);
      const bool is_new = (marks.decimal != 0 && !seen.decimal.contains(marks.decimal)) ||
                          (marks.thousands != 0 && !seen.thousands.contains(marks.thousands));
      if (is_new && number_in(other)) {
        seen.decimal.insert(marks.decimal);
        seen.thousands.insert(marks.thousands);
      }
    }
  }
  return seen;
}

char Table::decimal_mark_for(std::size_t column, char unclear) const {
  const char other = unclear == '.' ? ',' : '.';
  const bool is_decimal = habits().decimal.contains(unclear);
  const bool is_thousands = habits().thousands.contains(unclear);
  if (is_thousands && !is_decimal) {
    return other;
  }
  // Spreadsheets part fields by semicolons where the comma is the decimal mark.
  const bool is_usual = (unclear == ',') == (separator_ == ';');
  if (is_thousands || habits().decimal.contains(other) || !(is_decimal || is_usual)) {
    fail("line {}: {} is '{}', which may or may not be in thousands; give the decimal mark, as by --decimal {}", line(),
         name_of(column), field(column), unclear);
  }
  return unclear;
}

std::optional<double> Table::real_if_any(std::size_t column) const {
  if (shape_.decimal != 0) {
    return number_in(field(column), shape_.decimal);
  }
  const char unclear = marks_in(field(column)).unclear;
  const std::optional<double> value = number_in(field(column));
  return value && unclear != 0 ? number_in(field(column), decimal_mark_for(column, unclear)) : value;
}

std::string Table::why_not_real(std::size_t column) const {
  return fmt::format("line {}: {} {}", line(), name_of(column),
                     field(column).empty()
                         ? "is missing"
                         : fmt::format("must be a number that f64 can hold, got '{}'", excerpt(field(column))));
}

double Table::real(std::size_t column) const {
  const std::optional<double> value = real_if_any(column);
  if (!value) {
    fail("{}", why_not_real(column));
  }
  return *value;
}

std::int64_t Table::whole(std::size_t column) const {
  const std::string_view digits = text(column);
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
    fail("line {}: {} must be a whole number{}, got '{}'", line(), name,
         value && std::abs(*value) > 0x1p53 ? " of 64 bits, with all its digits" : "", excerpt(digits));
  }
  return static_cast<std::int64_t>(*value);
}

}  // namespace warpdice::io
