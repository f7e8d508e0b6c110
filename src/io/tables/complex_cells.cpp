#include "io/tables/complex_cells.hpp"

#include <algorithm>

#include "io/input.hpp"

namespace warpdice::io {
namespace {

/// Returns the length of the plus or minus at the front, or 0.
std::size_t sign_length(std::string_view text) {
  constexpr std::string_view kTypesetMinus = "\u2212";
  return text.starts_with('+') || text.starts_with('-') ? 1
         : text.starts_with(kTypesetMinus)              ? kTypesetMinus.size()
                                                        : 0;
}

/// Returns the place of the sign between the parts, or 0 if there is no real part.
std::size_t start_of_imaginary(std::string_view text) {
  for (std::size_t place = 1; place < text.size(); ++place) {
    const bool is_in_exponent = std::string_view("eEdD").find(text[place - 1]) != std::string_view::npos;
    if (!is_in_exponent && sign_length(text.substr(place)) > 0) {
      return place;
    }
  }
  return 0;
}

/// Both parts need a point, since accountants write negative numbers as (1,5) and (1,234.5).
std::optional<ComplexParts> parts_of_pair(std::string_view text) {
  if (std::ranges::count(text, ',') != 1) {
    return std::nullopt;
  }
  const ComplexParts parts{trimmed(text.substr(0, text.find(','))), trimmed(text.substr(text.find(',') + 1))};
  const auto has_point = [](std::string_view part) { return part.find('.') != std::string_view::npos; };
  return has_point(parts.real) && has_point(parts.imaginary) ? std::optional(parts) : std::nullopt;
}

}  // namespace

std::optional<ComplexParts> complex_parts(std::string_view field) {
  const bool has_brackets = field.starts_with('(') && field.ends_with(')');
  if (has_brackets) {
    field = trimmed(field.substr(1, field.size() - 2));
  }
  const std::size_t unit = field.ends_with("im") ? 2 : 1;
  if (field.empty() || std::string_view("ijIJ").find(field[field.size() - unit]) == std::string_view::npos) {
    return has_brackets ? parts_of_pair(field) : std::nullopt;
  }
  field.remove_suffix(unit);
  const std::size_t start = start_of_imaginary(field);
  const std::string_view sign = field.substr(start, sign_length(field.substr(start)));
  const std::string_view factor = trimmed(field.substr(start + sign.size()));
  return ComplexParts{.real = start > 0 ? trimmed(field.substr(0, start)) : "0",
                      .imaginary = factor.empty()          ? "1"
                                   : factor.ends_with('*') ? trimmed(factor.substr(0, factor.size() - 1))
                                                           : factor,
                      .is_subtracted = !sign.empty() && sign != "+"};
}

}  // namespace warpdice::io
