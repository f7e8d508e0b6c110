// A dense grid that a team shares: each rank has a slab of whole bricks along z.
#pragma once

#include "life/steppers/stepper.hpp"
#include "runtime/team.hpp"

namespace warpdice::life {

/// Every rank gets the world() of a shared run if it has at most so many bricks. Otherwise only the root has its cells.
inline constexpr std::uint64_t kMaxBricksForAll = 4096;

/// The largest number of ranks that can share a bounded space.
unsigned max_slabs(const Space& space);

/// A run whose every call is collective, for 2 to max_slabs() ranks. It starts from the soup, or else from the root's
/// pattern. All else is the same on each rank.
Life share_life(runtime::Team& team, const Device& device, const World& world, const std::optional<Soup>& soup,
                Compile compile);

/// One rank's view of the grid. Every call but team() and window() is collective.
class Slabs {
 public:
  Slabs(runtime::Team& team, const Space& space) : team_(&team), space_(space) {}

  [[nodiscard]] runtime::Team& team() const { return *team_; }
  [[nodiscard]] Window window() const { return window_of(team_->rank()); }

  /// The window's grid, empty.
  [[nodiscard]] std::unique_ptr<Stepper> stepper(Processor& processor, const Rule& rule,
                                                 std::optional<std::uint32_t> spare_layers = std::nullopt) const;

  /// This rank's part of the root's pattern.
  [[nodiscard]] Pattern scatter(const Pattern& pattern) const;
  [[nodiscard]] Pattern gather(const Pattern& own) const;
  [[nodiscard]] Summary total(const Summary& own) const;

 private:
  [[nodiscard]] Window window_of(unsigned rank) const;

  runtime::Team* team_;
  Space space_;
};

}  // namespace warpdice::life
