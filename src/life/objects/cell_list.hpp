// Small patterns as sorted lists of their cells, and their cycles in isolation.
#pragma once

#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "life/geometry.hpp"

namespace warpdice::life {

/// A cell within 2^17 of the origin. From the top, it has 18 bits for each of z, y and x, and 8 for the state. So
/// lists sort as a Pattern's cells do, and a move is an addition.
using PackedCell = std::uint64_t;
using CellList = std::vector<PackedCell>;

inline constexpr PackedCell kStateBits = 0xff;
/// With these limits, no phase of an orbit leaves the range of a PackedCell.
inline constexpr std::int64_t kMaxObjectSide = 1 << 16;
inline constexpr std::uint64_t kMaxObjectPeriod = 1 << 15;

/// What to add to a cell to move it.
inline PackedCell packed_way(Point way) {
  return static_cast<PackedCell>((((way.z << 18) + way.y) << 18) + way.x) << 8;
}
inline PackedCell packed(const Cell& cell) { return packed_way(cell.at + cube(1 << 17)) + cell.state; }
inline PackedCell site_of(PackedCell cell) { return cell & ~kStateBits; }
inline bool is_alive(PackedCell cell) { return (cell & kStateBits) == 1; }

inline Cell unpacked(PackedCell cell) {
  const auto field = [&](unsigned shift) { return static_cast<std::int64_t>((cell >> shift) % (1 << 18)) - (1 << 17); };
  return {{field(8), field(26), field(44)}, static_cast<std::uint8_t>(cell)};
}

/// The list must not be empty.
Box bounds_of(const CellList& cells);
CellList shifted(CellList cells, Point way);

/// The index of the cell at a site, if there is one.
std::optional<std::size_t> index_at(const CellList& cells, PackedCell site);

/// The phases of a pattern that comes back, perhaps in another place.
struct Orbit {
  /// One for each generation of the shortest period.
  std::vector<CellList> phases;
  Point displacement;
  /// The box around all phases.
  Box envelope;

  [[nodiscard]] std::int64_t period() const { return std::ssize(phases); }

  /// The phase at any time, before the start too, and how far it has moved by then.
  [[nodiscard]] std::pair<const CellList&, Point> at(std::int64_t time) const {
    const std::int64_t phase = (time % period() + period()) % period();
    return {phases[static_cast<std::size_t>(phase)], (time - phase) / period() * displacement};
  }
};

/// Steps lists in open space, under a rule without birth on 0.
class ListStepper {
 public:
  explicit ListStepper(const Rule& rule);

  [[nodiscard]] const Rule& rule() const { return rule_; }
  [[nodiscard]] std::span<const PackedCell> offsets() const { return offsets_; }
  [[nodiscard]] bool gives_birth(std::size_t count) const { return ((rule_.birth() >> count) & 1U) != 0; }

  [[nodiscard]] CellList step(const CellList& cells) const;

  /// None unless the cells come back within so many generations, and their phases have at most 2^20 cells in all.
  [[nodiscard]] std::optional<Orbit> orbit_of(const CellList& cells, std::uint64_t max_period) const;

 private:
  Rule rule_;
  std::vector<PackedCell> offsets_;
};

/// Union-find, with path halving (Tarjan and van Leeuwen 1984). The root of a set is its lowest member.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t size) : parents_(size) { std::iota(parents_.begin(), parents_.end(), 0); }

  std::size_t root_of(std::size_t member) {
    while (parents_[member] != member) {
      member = parents_[member] = parents_[parents_[member]];
    }
    return member;
  }

  /// Returns whether they were apart.
  bool join(std::size_t a, std::size_t b) {
    a = root_of(a);
    b = root_of(b);
    parents_[std::max(a, b)] = std::min(a, b);
    return a != b;
  }

 private:
  std::vector<std::size_t> parents_;
};

}  // namespace warpdice::life
