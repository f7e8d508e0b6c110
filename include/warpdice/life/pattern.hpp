// Cells in host memory, and the space that they live in.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "warpdice/life/rule.hpp"

namespace warpdice::life {

/// Coordinates are from -kReach to kReach - 1.
inline constexpr std::int64_t kReach = std::int64_t{1} << 24;

struct Point {
  std::int64_t x = 0, y = 0, z = 0;
  bool operator==(const Point&) const = default;
};

/// A box of cells. Both corners are inclusive.
struct Box {
  Point low, high;
  bool operator==(const Box&) const = default;
};

struct Cell {
  Point at;
  std::uint8_t state = 1;
  bool operator==(const Cell&) const = default;
};

struct Summary {
  /// The number of living cells, which are those in state 1.
  std::uint64_t population = 0;
  /// The number of cells in higher states.
  std::uint64_t decaying = 0;
  /// The box around all cells that are not empty. On a torus, a pattern across an edge spans the grid.
  std::optional<Box> bounds;
  /// A hash of the cells' coordinates and states. Every engine gives the same one.
  std::uint64_t hash = 0;
  bool operator==(const Summary&) const = default;
};

struct Bricks;

/// An immutable set of cells. It takes a bit a cell for each 32 x 16 x 16 brick that is not empty, and more with decay.
/// Copies share their memory.
class Pattern {
 public:
  Pattern();

  /// A cell may be listed twice, with the same state.
  explicit Pattern(std::span<const Cell> cells);

  /// `states` has one for each cell of a box at the origin, with x running fastest, and then y.
  static Pattern from_grid(std::span<const std::uint8_t> states, Point size);

  /// The states of the cells in a box, in the order that from_grid() takes.
  [[nodiscard]] std::vector<std::uint8_t> to_grid(const Box& box) const;

  [[nodiscard]] std::uint8_t at(Point point) const;
  [[nodiscard]] Summary summary() const;

  /// These give the cells that are not empty, sorted by z, then y, then x.
  void for_each(const std::function<void(const Cell&)>& visit) const;
  [[nodiscard]] std::vector<Cell> cells() const;

  bool operator==(const Pattern& other) const;

  /// For the library's own use.
  explicit Pattern(Bricks&& bricks);

  // There are no move operations, so that no object is ever left empty.
  Pattern(const Pattern&) = default;
  Pattern& operator=(const Pattern&) = default;

 private:
  friend const Bricks& bricks_of(const Pattern& pattern) { return *pattern.bricks_; }

  std::shared_ptr<const Bricks> bricks_;
};

/// Beyond a dead boundary, cells stay empty.
enum class Boundary : std::uint8_t { torus, dead, unbounded };

std::string_view to_string(Boundary boundary);

struct Space {
  /// Each side is from 1 to kReach cells, and starts at 0. In an unbounded space, the size only places a soup.
  Point size{64, 64, 64};
  Boundary boundary = Boundary::torus;
  bool operator==(const Space&) const = default;
};

/// The complete state of a run.
struct World {
  Rule rule = Rule::parse("5766");
  Space space{};
  Pattern pattern{};
  std::uint64_t generation = 0;
  bool operator==(const World&) const = default;
};

}  // namespace warpdice::life
