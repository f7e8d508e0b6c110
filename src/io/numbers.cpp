#include "io/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>

#include "io/input.hpp"
#include "runtime/fail.hpp"

namespace warpdice::io {
namespace {

std::string_view without_plus(std::string_view text) {
  return text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
}

template <class Integer>
std::optional<Integer> entire_text_as(std::string_view text, int base = 10) {
  Integer value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  return error == std::errc{} && end == text.end() ? std::optional(value) : std::nullopt;
}

/// Moves the point through the digits, since a double would round counts above 2^53.
std::optional<std::uint64_t> from_scientific(std::string_view text) {
  constexpr int kMaxShift = 100;
  const std::size_t mark = std::min(text.find_first_of("eE"), text.size());
  const auto exponent = mark == text.size() ? 0 : entire_text_as<int>(without_plus(text.substr(mark + 1)));
  if (!exponent || *exponent < -kMaxShift || *exponent > kMaxShift) {
    return std::nullopt;
  }
  std::string digits(text.substr(0, mark));
  std::ptrdiff_t shift = *exponent;
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    shift -= static_cast<std::ptrdiff_t>(digits.size() - point);
  }
  if (digits.empty()) {
    return std::nullopt;
  }
  for (; shift < 0 && digits.size() > 1 && digits.back() == '0'; ++shift) {
    digits.pop_back();
  }
  if (shift < 0) {
    return digits == "0" ? std::optional<std::uint64_t>(0) : std::nullopt;
  }
  return entire_text_as<std::uint64_t>(digits.append(static_cast<std::size_t>(shift), '0'));
}

std::optional<std::uint64_t> unsigned_from(std::string_view text) {
  if (text.starts_with("0x") || text.starts_with("0X")) {
    return entire_text_as<std::uint64_t>(text.substr(2), 16);
  }
  if (text.starts_with("2^")) {
    const auto power = entire_text_as<unsigned>(text.substr(2));
    return power && *power < 64 ? std::optional(std::uint64_t{1} << *power) : std::nullopt;
  }
  // "1.000" is a thousand to many, so a point needs an exponent.
  const bool has_bare_point =
      text.find('.') != std::string_view::npos && text.find_first_of("eE") == std::string_view::npos;
  return has_bare_point ? std::nullopt : from_scientific(text);
}

}  // namespace

std::uint64_t parse_unsigned(std::string_view text, std::string_view what) {
  if (const auto value = unsigned_from(without_plus(trimmed(text)))) {
    return *value;
  }
  fail("{} must be an integer from 0 to 2^64 - 1, such as 1000 or 1e9, got '{}'", what, text);
}

double parse_real(std::string_view text, std::string_view what) {
  const std::string_view number = without_plus(trimmed(text));
  double value = 0;
  const auto [end, error] = std::from_chars(number.begin(), number.end(), value);
  if (error == std::errc::invalid_argument || end != number.end()) {
    fail("{} must be a number, such as 0.5 or 1e-3, got '{}'", what, text);
  }
  if (error != std::errc{}) {
    fail("{} must be within the range of f64, got '{}'", what, text);
  }
  return value;
}

long double parse_integer(std::string_view text, std::string_view what) {
  const std::string_view number = without_plus(trimmed(text));
  const std::string_view digits = number.substr(number.starts_with('-') ? 1 : 0);
  if (digits == "2^64" || digits == "18446744073709551616") {
    return digits == number ? 0x1p64L : -0x1p64L;
  }
  if (const auto size = unsigned_from(digits)) {
    return digits == number || *size == 0 ? static_cast<long double>(*size) : -static_cast<long double>(*size);
  }
  fail("{} must be an integer of at most 64 bits, got '{}'", what, text);
}

std::vector<std::string_view> split_list(std::string_view text, char separator) {
  std::vector<std::string_view> items;
  for (std::size_t start = 0; start <= text.size(); start += items.back().size() + 1) {
    items.push_back(text.substr(start, text.find(separator, start) - start));
  }
  return items;
}

}  // namespace warpdice::io
