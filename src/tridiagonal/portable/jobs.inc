// A job is one system with one right-hand side. This file says where each job lies in memory, and how the work-groups
// of a GPU divide the jobs among them.

/// The values of the public Status. Between the stages of a solve, kUntrusted marks the jobs that a stage declined.
/// A tree adds kLate to its success where it must tell its own jobs from an earlier tree's. The last stage removes it.
enum { kSolved, kPivoted, kUntrusted, kNotFinite, kSingular, kIllConditioned, kLate };

WARPDICE_INLINE uint32_t worse(uint32_t status, uint32_t other) { return other > status ? other : status; }

/// A job's offset in the diagonals, in the right-hand sides and solutions, and in the statuses, and the number of its
/// matrix among the distinct ones.
struct Place {
  uint64_t matrix, side, status, distinct;
};

struct Axis {
  uint64_t size;
  struct Place stride;
};

struct Jobs {
  uint64_t count, rows;
  uint64_t matrix_row_stride, side_row_stride;
  /// Systems, groups and sides, in the order that puts consecutive jobs closest in memory.
  struct Axis axis[3];
  /// The diagonals on each side of the main one.
  uint32_t reach;
  uint32_t periodic, transposed, has_constant_off_diagonals;
  /// It matters only if the right-hand sides are complex.
  uint32_t has_real_matrix;
};

struct Arrays {
  /// From the second below the main one to the second above. For a transposed matrix they are in reverse.
  const WARPDICE_GLOBAL void *diagonal[5], *rhs;
  WARPDICE_GLOBAL void* x;
  WARPDICE_GLOBAL unsigned char* status;
  WARPDICE_GLOBAL void* workspace;
};

WARPDICE_INLINE struct Place moved_along(struct Place place, struct Axis axis, uint64_t steps) {
  const struct Place moved = {place.matrix + steps * axis.stride.matrix, place.side + steps * axis.stride.side,
                              place.status + steps * axis.stride.status, place.distinct + steps * axis.stride.distinct};
  return moved;
}

WARPDICE_INLINE struct Place place_of(const struct Jobs* jobs, uint64_t job) {
  struct Place place = {0, 0, 0, 0};
  if (job >= jobs->axis[0].size) {
    const uint64_t line = job / jobs->axis[0].size;
    const uint64_t plane = line / jobs->axis[1].size;
    place = moved_along(moved_along(place, jobs->axis[2], plane), jobs->axis[1], line - plane * jobs->axis[1].size);
    job -= line * jobs->axis[0].size;
  }
  return moved_along(place, jobs->axis[0], job);
}

/// The phases of a tree. A tile is the rows of a job that one work-group takes. A tile that is a whole job is solved
/// at once, and so are tiles whose groups can wait for each other. Other tiles are reduced to a run each, and expanded
/// to their unknowns once the level above has solved for their ends. kCheck expands without writing.
enum { kSolve, kSolveTogether, kReduce, kCheck, kExpand };

/// Task::wanted is a status, or this.
enum { kEveryJob = 0xff };

enum { kWarpItems = 32, kLineBytes = 128 };

/// Across the rows, so many neighbouring groups ask the cache for their rows together. A line has no fewer elements.
enum { kBandsInBurst = 8 };

/// A product with 2^20 / d, rounded up, divides a work-item's number by a count d of work-items.
enum { kInverseBits = 20 };

/// One launch on a GPU.
struct Task {
  struct Jobs jobs;
  /// A work-item that takes several sides takes one job from each share of the jobs. `jobs` is then the first share.
  uint64_t all_jobs;
  struct Place share_stride;
  /// For each job: its rows or runs at this level of the tree, and the tiles that they are cut into.
  uint64_t length, tiles;
  /// Where the nodes of this level and of the next begin in the workspace.
  uint64_t nodes, nodes_above;
  /// A group takes one tile of each of `width` jobs, with `parts` work-items for each.
  uint32_t width, parts, width_inverse, parts_inverse;
  /// Whether consecutive work-items belong to one job, as against to consecutive ones.
  uint32_t along_rows;
  /// Whether a group's rows follow each other without a gap, in the sides and in a matrix that is not constant. Its
  /// jobs may also share one matrix. The group must then be whole warps.
  uint32_t is_dense;
  /// Dense jobs whose length is a small power of two would begin in the same banks of the group's memory. So that has
  /// so many elements of padding after each 2^padded_bits.
  uint32_t padding, padded_bits;
  /// All groups, and whether consecutive ones take tiles of the same jobs.
  uint32_t groups, tiles_are_adjacent;
  uint32_t phase;
  /// The elements from a group's rows to those that it asks the cache for. It asks for the matrix too if that has
  /// the layout of the sides.
  uint32_t ahead, matrix_moves_with_sides;
  /// Only items whose rows begin before this element ask, since addresses outside the arrays are slow to look up.
  uint64_t ahead_end;
  /// The status of the jobs to work on, and the one that a tree gives those that it solves.
  uint32_t wanted, success;
  /// For the compensated sweep: whether it may swap rows, and the length of its segments, in parts.
  uint32_t may_pivot, segment_parts;
};
