// Patterns that are the same but for their position.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <unordered_map>

#include "warpdice/life/pattern.hpp"

namespace warpdice::life {

/// On a torus, cells wrap around, and the shift must be less than the size.
Pattern translated(const Pattern& from, Point shift, const Space& space);

/// Whether moving `from` by `shift` gives `to`.
bool is_translation(const Pattern& from, const Pattern& to, Point shift, const Space& space);

/// Finds how far a pattern has moved around a torus.
class TranslationFinder {
 public:
  /// For each coordinate along one axis, how many cells have it. Zeros are left out.
  using Profile = std::unordered_map<std::int64_t, std::uint64_t>;

  explicit TranslationFinder(const World& from);

  /// A shift of at most `max_distance` cells along each axis that gives `to`. Shorter ones are tried first.
  [[nodiscard]] std::optional<Point> find(const Pattern& to, std::uint64_t max_distance) const;

 private:
  Pattern from_;
  Space torus_;
  std::array<Profile, 3> profiles_;
};

}  // namespace warpdice::life
