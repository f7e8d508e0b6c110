#include "io/tables/decimals.hpp"

#include <charconv>
#include <string>

namespace warpdice::io {
namespace {

constexpr std::string_view kDigits = "0123456789";

char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

/// Takes a plus or a minus from the front, also as a word processor sets it. Returns whether it was a minus.
bool take_sign(std::string_view& field) {
  for (const std::string_view sign : {"+", "-", "\u2212"}) {
    if (field.starts_with(sign)) {
      field.remove_prefix(sign.size());
      return sign != "+";
    }
  }
  return false;
}

/// Takes the whole part's digits from the front, without the marks between their groups of three.
std::string take_integer_part(std::string_view& field, char thousands) {
  const auto leading_digits = [](std::string_view text) { return text.substr(0, text.find_first_not_of(kDigits)); };
  std::string digits(leading_digits(field));
  field.remove_prefix(digits.size());
  if (digits.empty() || digits.size() > 3 || digits.front() == '0') {
    return digits;
  }
  for (const std::string_view mark :
       std::initializer_list<std::string_view>{{&thousands, 1}, " ", "'", "\u00a0", "\u202f", "\u2019"}) {
    while (field.starts_with(mark) && leading_digits(field.substr(mark.size())).size() == 3) {
      digits += field.substr(mark.size(), 3);
      field.remove_prefix(mark.size() + 3);
    }
  }
  return digits;
}

}  // namespace

Marks marks_in(std::string_view field) {
  take_sign(field);
  const std::size_t first = field.find_first_of(".,");
  const std::size_t last = field.find_last_of(".,");
  if (first == std::string_view::npos) {
    return {};
  }
  if (first != last) {
    return {.decimal = field[last] != field[first] ? field[last] : '\0', .thousands = field[first]};
  }
  const bool may_be_thousands = first >= 1 && first <= 3 && field.size() == first + 4 && field.front() != '0' &&
                                field.find_first_not_of(kDigits, first + 1) == std::string_view::npos;
  return may_be_thousands ? Marks{.unclear = field[first]} : Marks{.decimal = field[first]};
}

std::optional<double> number_in(std::string_view field, char decimal) {
  const bool is_negative = take_sign(field);
  if (field.starts_with('-')) {
    return std::nullopt;
  }
  std::string plain = take_integer_part(field, other_mark(decimal));
  for (const char letter : field) {
    // Fortran writes 1D-3.
    plain += letter == decimal ? '.' : letter == '.' ? ',' : letter == 'D' || letter == 'd' ? 'e' : letter;
  }
  double value = 0;
  const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
  return error == std::errc{} && end == plain.data() + plain.size() ? std::optional(is_negative ? -value : value)
                                                                    : std::nullopt;
}

std::optional<double> number_in(std::string_view field) {
  const Marks marks = marks_in(field);
  return number_in(field, marks.decimal == ',' || marks.unclear == ',' || marks.thousands == '.' ? ',' : '.');
}

}  // namespace warpdice::io
