// Making a Pattern cell by cell.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "life/steppers/bricks.hpp"

namespace warpdice::life {

class PatternBuilder {
 public:
  /// Adds `length` cells along x from `first`. Throws if one has another state already, or is out of range.
  void add(Point first, std::int64_t length, std::uint8_t state);

  /// Adds a run of cells along x, each with its own state.
  void add_row(Point first, std::span<const std::uint8_t> states);

  Pattern finish();

 private:
  /// Sets some bits of the word that has `cell`.
  void set(Point cell, std::uint32_t bits, std::uint8_t state);
  std::size_t number_of(Key key);

  std::unordered_map<Key, std::size_t> numbers_;
  Key last_key_ = kNoBrick;
  std::size_t last_number_ = 0;
  /// For each plane, the words of all bricks.
  std::vector<std::vector<std::uint32_t>> planes_{1};
};

Pattern pattern_of_grid(std::span<const std::uint8_t> states, const Box& box);

/// It is 0 for an empty pattern.
unsigned highest_state(const Pattern& pattern);

/// Throws unless the space's size is in range, and the rule can run in it.
void check_space(const Rule& rule, const Space& space);

/// Also unless the cells are within the space, and their states are the rule's. Returns their summary, but for its
/// hash.
Summary check_world(const World& world);

}  // namespace warpdice::life
