// A saved census, as lines of text. docs/reference/life-formats.md has the format.
#pragma once

#include <string>
#include <string_view>

#include "life/census/counts.hpp"

namespace warpdice::io {

/// The lines with the options, which are equal for two censuses only if one can go on from the other.
std::string options_text(const life::CensusOptions& options);

/// Reads those lines.
life::CensusOptions read_options(std::string_view text);

std::string counts_text(const life::Counts& counts);

/// Reads those lines, and adds up the counts of several such texts that follow each other.
life::Counts read_counts(std::string_view text);

}  // namespace warpdice::io
