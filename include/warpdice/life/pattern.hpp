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

/// With both corners.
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
  /// The living cells.
  std::uint64_t population = 0;
  std::uint64_t decaying = 0;
  /// Of both kinds. On a torus, a pattern across an edge spans the grid.
  std::optional<Box> bounds;
  /// Of the cells' places and states, and the same from every engine.
  std::uint64_t hash = 0;
  bool operator==(const Summary&) const = default;
};

struct Bricks;

/// It takes a bit a cell for each 32 x 16 x 16 brick that is not empty, and more with decay. It never changes, and
/// copies share their memory.
class Pattern {
 public:
  Pattern();

  /// A cell may be listed twice, with the same state.
  explicit Pattern(std::span<const Cell> cells);

  /// From a state for each cell of a box at the origin: x runs fastest, and then y.
  static Pattern from_grid(std::span<const std::uint8_t> states, Point size);

  /// The states of a box, in that order.
  [[nodiscard]] std::vector<std::uint8_t> to_grid(const Box& box) const;

  [[nodiscard]] std::uint8_t at(Point point) const;
  [[nodiscard]] Summary summary() const;

  /// The cells that are not empty, by z, then y, then x.
  void for_each(const std::function<void(const Cell&)>& visit) const;
  [[nodiscard]] std::vector<Cell> cells() const;

  bool operator==(const Pattern& other) const;

  /// For the library's own use.
  explicit Pattern(Bricks&& bricks);

  // Without moves, no object is ever empty.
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
  /// Each side is from 1 to kReach, and starts at 0. Without bounds, this only places a soup.
  Point size{64, 64, 64};
  Boundary boundary = Boundary::torus;
  bool operator==(const Space&) const = default;
};

/// All that it takes to go on.
struct World {
  Rule rule = Rule::parse("5766");
  Space space{};
  Pattern pattern{};
  std::uint64_t generation = 0;
  bool operator==(const World&) const = default;
};

}  // namespace warpdice::life
