#include "cli/sample/parameter_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "io/input.hpp"
#include "io/numbers.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {
namespace {

constexpr std::string_view kDigits = "0123456789";

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of(kDigits) == std::string_view::npos;
}

std::string_view without_sign(std::string_view text) { return text.substr(text.find_first_of("+-") == 0 ? 1 : 0); }

std::string without(char mark, std::string_view text) {
  std::string rest(text);
  std::erase(rest, mark);
  return rest;
}

/// Whether `mark` divides the digits into thousands, as in 1,000,000 or in India's 10,00,000.
bool is_grouped(std::string_view text, char mark) {
  const std::vector<std::string_view> groups = io::split_list(without_sign(text), mark);
  if (groups.size() < 2 || !std::ranges::all_of(groups, is_digits) || groups.front().starts_with('0') ||
      groups.back().size() != 3) {
    return false;
  }
  const std::size_t width = groups[1].size();
  return (width == 2 || width == 3) && groups.front().size() <= width &&
         std::all_of(groups.begin() + 1, groups.end() - 1,
                     [&](std::string_view group) { return group.size() == width; });
}

/// How to write the text as one number, if its commas may be thousands marks.
std::optional<std::string> reading_with_thousands(std::string_view text) {
  const std::size_t end = std::min(text.find_first_of(".eE"), text.size());
  const bool is_number = is_grouped(text.substr(0, end), ',') && text.find(',', end) == std::string_view::npos;
  return is_number ? std::optional(without(',', text)) : std::nullopt;
}

/// How to write the text as one number, if it may have a decimal comma.
std::optional<std::string> reading_with_decimal_comma(std::string_view text, bool must_be_integer) {
  const std::vector<std::string_view> parts = io::split_list(text);
  if (parts.size() != 2 || (!is_digits(without_sign(parts[0])) && !is_grouped(parts[0], '.')) ||
      !is_digits(parts[1].substr(0, parts[1].find_first_of("eE")))) {
    return std::nullopt;
  }
  const double value = io::parse_real(fmt::format("{}.{}", without('.', parts[0]), parts[1]), "a list's item");
  return must_be_integer && value != std::floor(value) ? std::nullopt : std::optional(fmt::format("{}", value));
}

void refuse_ambiguous_list(ParameterKind kind, std::string_view text, std::string_view option) {
  const bool must_be_integer = kind == ParameterKind::count || kind == ParameterKind::integer;
  std::vector<std::string> numbers;
  for (const auto& reading : {reading_with_thousands(text), reading_with_decimal_comma(text, must_be_integer)}) {
    if (reading) {
      numbers.push_back(*reading);
    }
  }
  if (!numbers.empty()) {
    fail("{} {} could be one number or a list: write '{}' for the number, or '{},' with a final comma for the list",
         option, text, fmt::join(numbers, "' or '"), text);
  }
}

/// Nobody writes an item as 000 or 05, so such a list is made of numbers that have commas themselves.
void refuse_split_numbers(const std::vector<std::string_view>& items, std::string_view option) {
  for (std::size_t k = 1; k < items.size(); ++k) {
    if (items[k].starts_with('0') && is_digits(items[k].substr(1, 1))) {
      fail(
          "{} has '{},{}', and commas separate the items of a list: write decimals with a point, and no thousands "
          "marks",
          option, io::excerpt(items[k - 1]), io::excerpt(items[k]));
    }
  }
}

long double parse_item(ParameterKind kind, std::string_view item, std::string_view option) {
  if (kind == ParameterKind::integer) {
    return io::parse_integer(item, option);
  }
  if (kind == ParameterKind::fractional_count && is_grouped(item, '.')) {
    fail("{0} {1} could be in thousands: write '{2}', or '{1}0' for a fraction", option, item, without('.', item));
  }
  const bool is_count_notation = item.starts_with("2^") || item.starts_with("0x") || item.starts_with("0X");
  if (kind == ParameterKind::count || is_count_notation) {
    return static_cast<long double>(io::parse_unsigned(item, option));
  }
  return io::parse_real(item, option);
}

}  // namespace

std::vector<long double> parse_parameter(ParameterKind kind, std::string_view text, std::string_view option) {
  text = io::trimmed(text);
  if (kind == ParameterKind::size) {
    const std::uint64_t size = io::parse_unsigned(text, option);
    if (size == 0 || size > std::uint64_t{1} << 48) {
      fail("{} must be from 1 to 2^48, got {}", option, size);
    }
    return {static_cast<long double>(size)};
  }
  std::vector<std::string_view> items = io::split_list(text);
  // After a single item, the comma is more likely the start of '0, 5' that the shell has split.
  if (items.size() > 2 && items.back().empty()) {
    items.pop_back();
  } else {
    if (kind != ParameterKind::vector) {
      refuse_ambiguous_list(kind, text, option);
    }
    refuse_split_numbers(items, option);
  }
  std::vector<long double> values(items.size());
  std::ranges::transform(items, values.begin(),
                         [&](std::string_view item) { return parse_item(kind, io::trimmed(item), option); });
  return values;
}

}  // namespace warpdice::cli
