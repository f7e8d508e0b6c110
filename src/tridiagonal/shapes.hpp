// How a GPU's groups are laid over jobs of a given length.
#pragma once

#include <cstdint>

namespace warpdice::tridiagonal::gpu {

struct Shape {
  /// A group's jobs, and its work-items for each.
  unsigned width, parts;
  /// Whether the groups of a job form a cluster.
  bool is_together = false;
  /// For whole jobs along the rows, a guess at how many are solved in a given time. Otherwise 0.
  unsigned merit = 0;
  /// As Task has it.
  unsigned padding = 0;
};

/// As a back end's max_items gives them.
struct Limits {
  unsigned items;
  /// For groups in a cluster; 0 if there are none.
  unsigned items_together;
};

/// For jobs whose rows are adjacent, of so many parts.
Shape shape_along_rows(std::uint64_t parts, Limits limits);

/// For jobs that are adjacent in each row.
Shape shape_across_rows(std::uint64_t parts, std::uint64_t jobs, Limits limits);

}  // namespace warpdice::tridiagonal::gpu
