// Packings in one pass, which the searches then improve.
#pragma once

#include <optional>

#include "plan/pack/problem.hpp"

namespace warpdice::plan {

/// Puts the largest buffers first, each as low as it fits or, with `follows_hints`, at its hint if that is free.
/// Returns nothing if so many are live together that this would take long.
std::optional<Offsets> first_fit(const Problem& problem, bool follows_hints);

enum class Preference : std::uint8_t { longest, largest_area };

/// Fills the lowest stretch of the skyline with the best buffer that lies within it, in O(n log n) as a rule (Burke,
/// Kendall and Whitwell 2004; Sekiyama and others 2018). It makes no use of gaps, or of the room under fixed buffers.
Offsets fill_lowest(const Problem& problem, Preference preference);

}  // namespace warpdice::plan
