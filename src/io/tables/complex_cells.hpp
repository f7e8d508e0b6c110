// Complex numbers as programs write them into tables.
#pragma once

#include <optional>
#include <string_view>

namespace warpdice::io {

/// The texts of the two parts, which need not be valid numbers.
struct ComplexParts {
  std::string_view real, imaginary;
  /// Whether a minus stands before the text of the imaginary part.
  bool is_subtracted = false;
};

/// Splits (1+2j), 1-2i, 1.0 + 2.0im, 1 + 2*I, 2j, -i or Fortran's (1.0,2.0). Returns nothing for any other form, and so
/// for a real number.
std::optional<ComplexParts> complex_parts(std::string_view field);

}  // namespace warpdice::io
