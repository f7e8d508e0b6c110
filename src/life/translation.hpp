// Patterns that are the same but for their position.
#pragma once

#include <cstdint>
#include <optional>

#include "warpdice/life/pattern.hpp"

namespace warpdice::life {

/// Whether moving `from` by `shift` gives `to`. On a torus, cells wrap around.
bool is_translation(const Pattern& from, const Pattern& to, Point shift, const Space& space);

/// Finds such a shift on a torus, of at most `max_distance` cells along each axis. Shorter ones are tried first.
std::optional<Point> find_translation(const Pattern& from, const Pattern& to, const Space& torus,
                                      std::uint64_t max_distance);

}  // namespace warpdice::life
