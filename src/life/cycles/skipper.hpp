// Notices that a run has settled, and then tells its cells at any later generation without stepping there.
#pragma once

#include <functional>
#include <variant>

#include "life/cycles/watch.hpp"
#include "life/objects/ash.hpp"
#include "runtime/team.hpp"

namespace warpdice::life {

class Skipper {
 public:
  /// The generations between two looks. A look costs a few steps, and the common periods divide this.
  static constexpr std::uint64_t kStride = 120;

  /// Call it after every kStride generations, until is_settled(). It is collective if a team shares the run.
  void look(std::uint64_t generation, const Summary& now, const std::function<World()>& world, const Space& space,
            runtime::Team& team);

  [[nodiscard]] bool is_settled() const { return known_.index() != 0; }

  /// Beyond this generation, a spaceship may leave the range of the coordinates.
  [[nodiscard]] std::uint64_t horizon() const { return horizon_; }

  struct Jump {
    std::uint64_t generation;
    /// None if the cells are the same as before.
    std::optional<Pattern> cells;
  };

  /// Jumps from the present as far towards the goal as is worth it. The rest must be stepped.
  [[nodiscard]] Jump jump(std::uint64_t generation, std::uint64_t goal, const std::function<World()>& world) const;

 private:
  struct Cycle {
    std::uint64_t period;
    Point displacement;
  };

  struct DatedAsh {
    std::uint64_t generation;
    Ash ash;
  };

  void look_for_ash(const World& world, std::uint64_t population_period);
  void look_for_move(const World& world, runtime::Team& team);

  std::variant<std::monostate, Cycle, DatedAsh> known_;
  std::uint64_t horizon_ = ~std::uint64_t{0};
  std::uint64_t looks_ = 0;
  PopulationWatch watch_;
  /// What the look at the last power of two saw, which finds a cycle of any length (Brent 1980).
  std::optional<std::pair<std::uint64_t, Summary>> anchor_;
  /// On a torus, cells that may come back in another place, and the generations at which to check that.
  std::optional<World> suspect_;
  std::vector<std::uint64_t> checks_;
};

}  // namespace warpdice::life
