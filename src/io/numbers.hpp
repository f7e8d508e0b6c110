// Numbers as people type them. `what` names the thing in the error.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace warpdice::io {

/// Exactly, from 1000000, 1e6, 2.5e3, 0xff or 2^20.
std::uint64_t parse_unsigned(std::string_view text, std::string_view what);

/// NaN and infinities pass, for the caller to judge. A number that a double cannot hold does not.
double parse_real(std::string_view text, std::string_view what);

/// One real, or several between commas.
std::vector<double> parse_reals(std::string_view text, std::string_view what);

}  // namespace warpdice::io
