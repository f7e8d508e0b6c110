#include "warpdice/distance.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "runtime/fail.hpp"

namespace warpdice {
namespace {

std::optional<std::uint64_t> exponent_of(std::string_view text) {
  text.remove_prefix(text.starts_with('+') ? 1 : 0);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc{} && end == text.end() ? std::optional(value) : std::nullopt;
}

std::optional<detail::ScaledDecimal> number_from(std::string_view text) {
  if (text.starts_with("2^")) {
    const auto exponent = exponent_of(text.substr(2));
    return exponent ? std::optional(detail::ScaledDecimal{"1", 2, *exponent}) : std::nullopt;
  }
  const std::size_t mark = std::min(text.find_first_of("eE"), text.size());
  const auto exponent = mark == text.size() ? 0 : exponent_of(text.substr(mark + 1));
  std::string digits(text.substr(0, mark));
  std::size_t decimals = 0;
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    decimals = digits.erase(point, 1).size() - point;
  }
  if (!exponent || *exponent < decimals || digits.empty() ||
      digits.find_first_not_of("0123456789") != std::string::npos) {
    return std::nullopt;
  }
  return detail::ScaledDecimal{digits, 10, *exponent - decimals};
}

}  // namespace

Distance Distance::parse(std::string_view text) {
  if (auto number = number_from(text)) {
    return Distance(std::move(*number));
  }
  fail("skip: the distance must be an integer, such as 1000, 1e40 or 2^128, got '{}'", text.substr(0, 60));
}

}  // namespace warpdice
