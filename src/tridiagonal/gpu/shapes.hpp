// Chooses the shape of a GPU's work-groups for jobs of a given length.
#pragma once

#include <cstdint>

namespace warpdice::tridiagonal::gpu {

inline constexpr unsigned kWarp = 32;

struct Shape {
  /// The jobs in a group, and the work-items for each job.
  unsigned width, parts;
  /// Whether the groups of a job form a cluster.
  bool is_together = false;
};

/// The most work-items that a group may have.
struct Limits {
  unsigned items;
  /// The limit for groups in a cluster, or 0 if the device has no clusters.
  unsigned items_together;
  /// The work-items that a multiprocessor holds at once, or a guess at that.
  unsigned resident;
};

/// The shape for jobs of so many parts, whose rows are adjacent in memory.
Shape shape_along_rows(std::uint64_t parts, Limits limits);

/// The shape for interleaved jobs. A kernel that `is_heavy` is limited by its arithmetic, which a cluster lengthens.
Shape shape_across_rows(std::uint64_t parts, std::uint64_t jobs, unsigned element_bytes, bool is_heavy, Limits limits);

}  // namespace warpdice::tridiagonal::gpu
