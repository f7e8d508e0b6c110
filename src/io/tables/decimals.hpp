// Real numbers as tables have them: with a decimal point or comma, and perhaps with their thousands marked.
#pragma once

#include <optional>
#include <string_view>

namespace warpdice::io {

/// How a number uses points and commas. Each is one of the two, or 0.
struct Marks {
  char decimal = 0;
  char thousands = 0;
  /// As in 1,000 or 12.345, which may be either.
  char unclear = 0;
};

Marks marks_in(std::string_view field);

/// NaN and infinities pass. None if it is no number with that decimal mark, or if a double cannot hold it.
std::optional<double> number_in(std::string_view field, char decimal);

/// An unclear mark counts as the decimal one.
std::optional<double> number_in(std::string_view field);

}  // namespace warpdice::io
