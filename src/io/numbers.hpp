// Numbers as people type them. `what` names the thing in the error.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace warpdice::io {

/// Reads 1000000, 1e6, 2.5e3, 0xff or 2^20 exactly. It refuses 1.000 and 1,000, whose meaning depends on the country.
std::uint64_t parse_unsigned(std::string_view text, std::string_view what);

/// NaN and infinities pass, for the caller to judge. A number that a double cannot hold does not.
double parse_real(std::string_view text, std::string_view what);

/// As parse_unsigned, with a sign, and up to 2^64. A long double holds each of these exactly.
long double parse_integer(std::string_view text, std::string_view what);

/// The items between the separators.
std::vector<std::string_view> split_list(std::string_view text, char separator = ',');

}  // namespace warpdice::io
