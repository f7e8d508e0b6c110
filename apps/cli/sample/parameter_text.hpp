// Reads the text of a distribution's parameter: a number, or a list of them.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace warpdice::cli {

/// For the first four kinds, a list gives the draws one value each, in turn.
enum class ParameterKind : std::uint8_t {
  real,
  /// It is written as -n is, and the library takes it as a real number.
  count,
  /// A count that may have a fraction, as the negative binomial's successes may.
  fractional_count,
  /// A signed integer of up to 64 bits, which the library takes exactly.
  integer,
  /// A list of real numbers that is all one parameter.
  vector,
  /// One count, the length of a row.
  size,
  flag,
};

/// A long double holds any integer of 64 bits. `option` names the parameter in errors.
///
/// A list that also reads as one number, as 10,000 and 0,5 do, is refused. A final comma marks it as a list.
std::vector<long double> parse_parameter(ParameterKind kind, std::string_view text, std::string_view option);

}  // namespace warpdice::cli
