// The objects that patterns settle into: still lifes, oscillators and spaceships.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "warpdice/life/pattern.hpp"

namespace warpdice::life {

enum class ObjectKind : std::uint8_t { still, oscillator, spaceship };

std::string_view to_string(ObjectKind kind);

struct Object {
  /// Under one rule, it is the same for every phase, position and orientation. docs/reference/life-formats.md has the
  /// format.
  std::string code;
  ObjectKind kind = ObjectKind::still;
  std::uint64_t period = 1;
  /// How far it moves in a period.
  Point displacement{};
  /// The smallest number of living cells in any phase.
  std::uint64_t population = 0;
  bool operator==(const Object&) const = default;
};

/// The cells that a code spells out, with their box at the origin.
Pattern pattern_of(std::string_view code);

}  // namespace warpdice::life
