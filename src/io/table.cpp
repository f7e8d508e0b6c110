#include "io/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>
#include <utility>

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
    } else if (line[end] == '"') {
      is_quoted = !is_quoted;
    }
  }
  while (!fields.empty() && fields.back().empty()) {
    fields.pop_back();
  }
}

/// With a decimal point or comma, and a minus as a word processor sets it.
std::optional<double> number_in(std::string_view field) {
  constexpr std::string_view kMinus = "\u2212";
  std::string plain(field.substr(field.starts_with('+') ? 1 : 0));
  if (plain.starts_with(kMinus)) {
    plain.replace(0, kMinus.size(), "-");
  }
  std::ranges::replace(plain, ',', '.');
  double value = 0;
  const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
  return error == std::errc{} && end == plain.data() + plain.size() ? std::optional(value) : std::nullopt;
}

/// Such as 1,000 or 12.000.
bool may_be_thousands(std::string_view field) {
  field.remove_prefix(field.starts_with('-') ? 1 : 0);
  const std::size_t mark = field.find_first_of(".,");
  return mark >= 1 && mark <= 3 && field.size() == mark + 4 && field.front() != '0';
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

}  // namespace

Table::Table(std::string_view text, TableShape shape)
    : shape_(std::move(shape)), lines_(text), places_(shape_.columns.size()) {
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
      const auto is_named = [&](std::string_view field) { return same_letters(field, shape_.columns[column]); };
      const auto found = std::ranges::find_if(fields_, is_named);
      places_[column] = found == fields_.end() ? std::nullopt : std::optional<std::size_t>(found - fields_.begin());
    }
    if (std::ranges::count(std::span(places_).first(shape_.required), std::optional<std::size_t>()) > 0) {
      continue;
    }
    for (const std::string_view name : shape_.columns) {
      if (std::ranges::count_if(fields_, [&](std::string_view field) { return same_letters(field, name); }) > 1) {
        fail("line {}: there are two columns called {}", lines_.number(), name);
      }
    }
    separator_ = separator;
    width_ = fields_.size();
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
    if (!is_blank_or_comment(lines_.line())) {
      split(lines_.line(), separator_, fields_);
      break;
    }
  }
  if (fields_.size() > width_) {
    fail("line {}: expected {} fields, got {}", line(), width_, fields_.size());
  }
  fields_.resize(width_);
  return true;
}

std::int64_t Table::whole(std::size_t column) const {
  const std::string_view field = fields_.at(places_.at(column).value_or(width_));
  const std::string_view name = shape_.columns[column];
  if (field.empty()) {
    fail("line {}: {} is missing", line(), name);
  }
  const std::optional<double> value = number_in(field);
  if (value && may_be_thousands(field)) {
    fail("line {}: {} is '{}', which may or may not be in thousands; write it without the mark", line(), name, field);
  }
  if (!value || *value != std::floor(*value) || std::abs(*value) > 0x1p53) {
    fail("line {}: {} must be a whole number, got '{}'", line(), name, excerpt(field));
  }
  return static_cast<std::int64_t>(*value);
}

}  // namespace warpdice::io
