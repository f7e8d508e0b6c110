// The fate of a pattern in open space that never repeats as a whole, since spaceships fly away from it.
#pragma once

#include <deque>

#include "life/cycles/watch.hpp"
#include "life/objects/ash.hpp"
#include "warpdice/life.hpp"

namespace warpdice::life {

class EscapeFinder {
 public:
  explicit EscapeFinder(const Rule& rule) : catalogue_(rule) {}

  /// Call it at every generation. It returns nothing for a pattern that will repeat as a whole.
  std::optional<Fate> look(const Life& run, const Summary& now, bool is_last);

  /// The spaceships of a pattern that moves as a whole, with that period.
  std::vector<Spaceship> spaceships_of(const Life& run, std::uint64_t period);

 private:
  [[nodiscard]] std::vector<Spaceship> spaceships_in(const Ash& ash) const;
  /// For how many generations the pattern has been just these clusters.
  [[nodiscard]] std::uint64_t age_of(const Ash& ash) const;

  Catalogue catalogue_;
  PopulationWatch watch_;
  /// The hashes of the last generations, the latest first.
  std::deque<std::uint64_t> hashes_;
  std::uint64_t looks_ = 0;
  bool will_repeat_ = false;
};

}  // namespace warpdice::life
