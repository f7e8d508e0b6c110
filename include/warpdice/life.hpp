// 3D cellular automata, on the CPU and CUDA. Every algorithm gives the same cells.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "warpdice/device.hpp"
#include "warpdice/kernel/philox.hpp"
#include "warpdice/life/object.hpp"

namespace warpdice::life {

/// The symmetry of a soup about its middle, by Schoenflies's names. `cs` mirrors x, `ci` inverts through the middle,
/// `c3` and the last three turn around the cube's diagonals, and the others around z.
enum class Symmetry : std::uint8_t { c1, cs, ci, c2, c2v, c4, c4v, d2h, d4h, c3, t, o, oh };

std::string_view to_string(Symmetry symmetry);

/// A random start. Cell i of the box, with x running fastest, is alive if Bernoulli draw i of the seed and stream is 1.
struct Soup {
  double density = 0.5;
  Seed seed{};
  Stream stream{};
  /// The size of the box, which lies in the middle of the space. Without it, the soup fills the space.
  std::optional<Point> size = std::nullopt;
  /// Cells that the symmetry maps onto each other all take the draw of the first. It must be one of the rule's.
  Symmetry symmetry = Symmetry::c1;
};

/// A start that shows a named rule at its best, and the generations that it takes to get there.
struct Example {
  Space space;
  Soup soup;
  std::uint64_t generations;
  /// Whether it goes on to fill its grid after that.
  bool keeps_growing;
};

/// None unless the rule is one of named_rules().
std::optional<Example> example_of(const Rule& rule);

/// The algorithm that steps the cells.
enum class Algorithm : std::uint8_t {
  /// Switches between dense and sparse as the pattern grows or dies.
  automatic,
  /// The plain loop, on one CPU core.
  reference,
  /// Steps every cell, 32 to a word.
  dense,
  /// Steps only the bricks of 32 x 16 x 16 cells that changed, and their neighbours.
  sparse,
};

std::string_view to_string(Algorithm algorithm);

/// Whether CUDA's dense algorithm gets a kernel with the rule compiled in. That takes a second once, and is kept on
/// disk.
enum class Compile : std::uint8_t { for_long_jobs, always, never };

struct Options {
  Algorithm algorithm = Algorithm::automatic;
  Compile compile = Compile::for_long_jobs;
  /// Whether step() skips ahead once the pattern has settled. The reference algorithm never does.
  bool skips_ahead = true;
};

/// A spaceship that will never meet anything again.
struct Spaceship {
  /// Its displacement is in the direction in which this one flies.
  Object object;
  /// Where it is in the generation at which the run stopped.
  Box bounds;
};

/// The cycle that a pattern ends in.
struct Fate {
  /// The first generation of the cycle.
  std::uint64_t generation = 0;
  bool is_extinct = false;
  /// After this many generations the pattern is the same, moved by `displacement`. It is 1 for a still life, and for
  /// an extinct pattern.
  std::uint64_t period = 1;
  Point displacement{};
  /// In an unbounded space, those that fly off. If they leave each other or some debris behind, the period is that of
  /// the debris, and the displacement is zero.
  std::vector<Spaceship> spaceships{};

  /// Compares the cycles, and not the lists of spaceships.
  bool operator==(const Fate& other) const {
    return generation == other.generation && is_extinct == other.is_extinct && period == other.period &&
           displacement == other.displacement;
  }
};

/// A running automaton. It is not thread-safe. A grid that is too large for the device is refused, and the error gives
/// the memory that it needs.
class Life {
 public:
  Life(const Device& device, const World& world, Options options = {});
  Life(const Device& device, const Rule& rule, const Space& space, const Soup& soup, Options options = {});
  ~Life();
  Life(Life&&) noexcept;
  Life& operator=(Life&&) noexcept;

  /// It may return before a GPU has finished. The calls that read the cells wait for it. Once the pattern has
  /// settled, any number of generations takes little time.
  void step(std::uint64_t generations = 1);

  /// Steps until the cells are extinct or repeat a generation since this call, up to a shift that the boundary allows.
  /// In an unbounded space, it also stops once only debris and escaping spaceships are left.
  /// It returns nothing if no cycle is found within `max_generations`. `after_step` is called after each generation.
  std::optional<Fate> run_until_stable(std::uint64_t max_generations, const std::function<void()>& after_step = {});

  [[nodiscard]] std::uint64_t generation() const;

  /// It is computed on the device, without a copy of the cells.
  [[nodiscard]] Summary summary() const;

  /// Copies the cells to the host.
  [[nodiscard]] World world() const;

  [[nodiscard]] const Rule& rule() const;
  [[nodiscard]] const Space& space() const;
  [[nodiscard]] const Device& device() const;

  /// The algorithm that holds the cells now, which is never `automatic`.
  [[nodiscard]] Algorithm algorithm() const;

 private:
  friend struct Maker;

  class Run;
  explicit Life(std::unique_ptr<Run> run);
  [[nodiscard]] Run& run() const;

  std::unique_ptr<Run> run_;
};

}  // namespace warpdice::life
