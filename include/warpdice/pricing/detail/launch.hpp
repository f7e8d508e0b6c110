// How Monte Carlo's work is cut into tasks, whose sums have the same bits on every device.
#pragma once

#include "warpdice/pricing/detail/tables.hpp"

namespace warpdice::detail::paths {

/// A task sums the payoffs of one tile of one sequence of points. A group is summed by folding it in halves, and groups
/// are summed in neighbouring pairs. That tree is the same however it is cut into tiles.
struct Tasks {
  /// Other points add 0.
  uint64_t first_point, end_point;
  /// Where tile 0 starts.
  uint32_t first_group;
  /// A power of two.
  uint32_t groups_in_tile;
  /// One for each stratum of each replica.
  uint32_t sequences;

  [[nodiscard]] WARPDICE_FUNCTION uint32_t sequence_of(uint64_t task) const {
    return static_cast<uint32_t>(task % sequences);
  }
  [[nodiscard]] WARPDICE_FUNCTION uint32_t group_of(uint64_t task) const {
    return first_group + static_cast<uint32_t>(task / sequences) * groups_in_tile;
  }
  [[nodiscard]] WARPDICE_FUNCTION bool counts(uint32_t group, uint32_t lane) const {
    const uint64_t point = uint64_t{group} * kGroupSize + lane;
    return point >= first_point && point < end_point;
  }
  [[nodiscard]] WARPDICE_FUNCTION bool is_past_end(uint32_t group) const {
    return uint64_t{group} * kGroupSize >= end_point;
  }
};

inline constexpr uint32_t kBlockWarps = 4;
inline constexpr uint32_t kBlockThreads = kBlockWarps * kGroupSize;
/// A warp keeps the sum of each of its groups in a lane.
inline constexpr uint64_t kMaxTile = kBlockThreads * kGroupSize;

/// What a task finds out about the weighted payoffs of its tile: their sum, the sum and the largest of their
/// magnitudes, how many are not 0, and a fault of a user's payoff.
enum TileValue : uint32_t { kSum, kMagnitude, kLargest, kPaying, kFault, kTileValues };

template <class Scalar>
struct Launch {
  Tables<Scalar> tables;
  Sequence sequence;
  Tasks tasks;
  uint64_t first_task;
  /// The numbers in a path's state.
  uint32_t state_size;
  /// The numbers that a path needs besides, which are never in shared memory.
  uint32_t scratch_size;
  /// For those, for the states that do not fit in shared memory, and for those of the CPU.
  Scalar* states;
  /// Null, or a word that the host sets to end a GPU's kernel early.
  const uint32_t* cancellation;
  /// For a payoff, either kTileValues or 1 for the sum alone.
  uint32_t values_per_task;
  /// Those values, for each task of the launch.
  double* values;
};

/// They take a Launch and the payoff.
struct Kernels {
  const void* with_shared_state = nullptr;
  /// Importance sampling takes registers, which would slow every other job.
  const void* weighted_with_shared_state = nullptr;
  const void* with_state_in_arena = nullptr;
  /// The others are for plain paths.
  const void* with_any_process = nullptr;
};

}  // namespace warpdice::detail::paths
