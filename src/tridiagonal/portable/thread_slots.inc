// Which rows each work-item of a GPU's tree owns, and how they get into its registers and out again.

/// A work-item's share of a Task.
struct ThreadSlot {
  uint64_t job;
  struct Place place;
  bool is_wanted;
  /// The job's number in the group, and the item's among the job's.
  uint32_t member, part;
  /// From the slot of one part to that of the next.
  uint32_t step;
  /// The tile, its first row or run in the job, and how many it has.
  uint32_t tile;
  uint64_t first;
  uint32_t length;
  /// The parts of the tile that are not empty, which is the same in the whole group.
  uint32_t parts;
  /// The item's own rows in the tile.
  uint32_t own_first, own_rows;
};

struct Piece {
  uint64_t first;
  uint32_t length;
};

/// One of the pieces that `total` rows or runs are cut into. A run needs kReach rows, so a last piece with fewer takes
/// one from the piece before.
WARPDICE_STEP struct Piece piece_of(uint64_t total, uint32_t size, uint32_t number, bool of_rows) {
  const uint64_t first = (uint64_t)number * size;
  const uint64_t left = total > first ? total - first : 0;
  const uint32_t takes = of_rows && kReach == 2 && left == 1 ? 1 : 0;
  const uint32_t gives = of_rows && kReach == 2 && left == size + 1 ? 1 : 0;
  const struct Piece piece = {first - takes, (left < size ? (uint32_t)left : size) + takes - gives};
  return piece;
}

WARPDICE_STEP bool is_wanted(const struct Task* task, const struct Arrays* arrays, struct Place place) {
  return task->wanted == kEveryJob || arrays->status[place.status] == task->wanted;
}

WARPDICE_STEP struct ThreadSlot thread_slot_of(const struct Task* task, const struct Arrays* arrays, uint32_t group,
                                               uint32_t part_length) {
  struct ThreadSlot slot;
  uint32_t band = group;
  slot.tile = 0;
  if (task->tiles > 1) {
    const bool by_tiles = task->tiles_are_adjacent != 0;
    const uint32_t groups_in_line = by_tiles ? (uint32_t)task->tiles : task->groups / (uint32_t)task->tiles;
    slot.tile = by_tiles ? group % groups_in_line : group / groups_in_line;
    band = by_tiles ? group / groups_in_line : group % groups_in_line;
  }
  const bool along_rows = task->along_rows != 0;
  const uint32_t items_in_line = along_rows ? task->parts : task->width;
  const uint32_t line = item_number() / items_in_line;
  const uint32_t in_line = item_number() - line * items_in_line;
  slot.member = along_rows ? line : in_line;
  slot.part = along_rows ? in_line : line;
  slot.step = along_rows ? 1 : task->width;
  slot.job = (uint64_t)band * task->width + slot.member;
  slot.place = place_of(&task->jobs, slot.job);
  slot.is_wanted = slot.job < task->jobs.count && is_wanted(task, arrays, slot.place);
  const struct Piece tile = piece_of(task->length, task->parts * part_length, slot.tile, part_length > 1);
  const struct Piece own = piece_of(tile.length, part_length, slot.part, part_length > 1);
  slot.first = tile.first;
  slot.length = slot.is_wanted ? tile.length : 0;
  slot.parts = (tile.length + part_length - 1) / part_length;
  slot.own_first = (uint32_t)own.first;
  slot.own_rows = slot.is_wanted ? own.length : 0;
  return slot;
}

WARPDICE_STEP bool has_side(const struct Task* task, const struct ThreadSlot* slot, uint32_t side) {
  return side == 0 || slot->job + side * task->jobs.count < task->all_jobs;
}

/// The rows that an item reads or writes in an array. Along the rows, the items take turns, so that a warp's accesses
/// are adjacent, and the rows pass through the group's memory on their way to and from their owners.
struct Turns {
  /// In the array.
  uint64_t at, step;
  /// The rows are first + k * stride, below the end.
  uint32_t first, stride, end;
  /// In the group's memory: the first of those, the step to the next, and the first that the item owns.
  uint32_t staged, staged_stride, owned;
};

WARPDICE_STEP bool is_staged(const struct Task* task) { return task->along_rows != 0 || !kSkipsBarriers; }

/// The items of a job share out its tile.
WARPDICE_STEP struct Turns turns_in_job(const struct Task* task, const struct ThreadSlot* slot, uint64_t job_at,
                                        uint64_t row_stride) {
  struct Turns turns;
  turns.first = is_staged(task) ? slot->part : slot->own_first;
  turns.stride = is_staged(task) ? task->parts : 1;
  turns.end = is_staged(task) || kReach == 1 || slot->own_rows == 0 ? slot->length : slot->own_first + slot->own_rows;
  turns.at = job_at + (slot->first + turns.first) * row_stride;
  turns.step = turns.stride * row_stride;
  turns.staged = slot->member * task->parts * kPartRows + turns.first;
  turns.staged_stride = turns.stride;
  turns.owned = slot->member * task->parts * kPartRows + slot->own_first;
  return turns;
}

/// In a dense array, all items share out all the group's rows. Short jobs then still fill whole cache lines.
WARPDICE_STEP struct Turns turns_in_group(const struct Task* task, const struct ThreadSlot* slot, uint32_t side) {
  const uint64_t first_job = slot->job - slot->member;
  const uint64_t before = first_job + side * task->jobs.count;
  const uint64_t in_share = task->jobs.count - first_job;
  const uint64_t jobs_left = side == 0 || before + in_share <= task->all_jobs ? in_share
                             : before < task->all_jobs                        ? task->all_jobs - before
                                                                              : 0;
  const uint32_t rows = (uint32_t)task->length;
  struct Turns turns;
  turns.first = item_number();
  turns.stride = group_size();
  turns.end = (jobs_left < task->width ? (uint32_t)jobs_left : task->width) * rows;
  turns.at = first_job * rows + turns.first;
  turns.step = turns.stride;
  turns.staged = turns.first + turns.first / kPaddedRows * task->padding;
  turns.staged_stride = turns.stride + turns.stride / kPaddedRows * task->padding;
  turns.owned = slot->member * (rows + task->padding) + slot->own_first;
  return turns;
}

/// The turns of one of the item's sides. The last share of the jobs may be short.
WARPDICE_STEP struct Turns turns_in_side(const struct Task* task, const struct ThreadSlot* slot, uint32_t side,
                                         bool is_dense) {
  struct Turns turns = is_dense ? turns_in_group(task, slot, side)
                                : turns_in_job(task, slot, slot->place.side, task->jobs.side_row_stride);
  turns.at += side * task->share_stride.side;
  turns.end = is_dense || has_side(task, slot, side) ? turns.end : 0;
  return turns;
}

WARPDICE_STEP void pass_to_owners(struct Turns turns, Value* values, WARPDICE_LOCAL Value* stage) {
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPartRows; ++k) {
    stage[turns.staged + k * turns.staged_stride] = values[k];
  }
  group_barrier();
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPartRows; ++k) {
    values[k] = stage[turns.owned + k];
  }
  group_barrier();
}

/// Reads the item's turns in the diagonal d. It leaves out the entries whose columns lie outside the job, or outside
/// the group's dense jobs, since a transposed matrix would have those outside its array. A transposed ring has them at
/// the other end.
WARPDICE_STEP void load_diagonal(const struct Task* task, const struct Arrays* arrays, const struct ThreadSlot* slot,
                                 struct Turns turns, uint32_t d, bool is_real, Value* values) {
  const struct Jobs* const jobs = &task->jobs;
  const uint64_t rows_left = task->matrix_is_dense != 0 ? turns.end : task->length - slot->first;
  const uint32_t above = d > kReach && jobs->transposed != 0 ? d - kReach : 0;
  const uint32_t begin = d < kReach && jobs->transposed != 0 && slot->tile == 0 ? kReach - d : 0;
  const uint32_t end = rows_left >= turns.end + above ? turns.end : rows_left > above ? (uint32_t)rows_left - above : 0;
  struct Cursor cursor = on_diagonal(jobs, arrays, d, turns.at, turns.step, is_real);
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPartRows; ++k) {
    const uint32_t row = turns.first + k * turns.stride;
    values[k] = take(&cursor, is_real, row < end && (k + d >= kReach || row >= begin), of_real(0));
  }
  if (d != kReach && jobs->transposed != 0 && jobs->periodic != 0) {
    cursor =
        on_diagonal(jobs, arrays, d, turns.at + around_ring(jobs, d) * jobs->matrix_row_stride, turns.step, is_real);
    WARPDICE_UNROLL
    for (uint32_t k = 0; k < kPartRows; ++k) {
      const uint32_t row = turns.first + k * turns.stride;
      values[k] = take(&cursor, is_real, row < turns.end && (d < kReach ? row < begin : row >= end), values[k]);
    }
  }
}

/// Sets the entries of an open system that lie outside its matrix to 0.
WARPDICE_STEP void clear_corners(const struct Task* task, const struct ThreadSlot* slot, struct Part* part) {
  const uint64_t first = slot->first + slot->own_first;
  const bool is_open = task->jobs.periodic == 0;
  const uint32_t left =
      is_open && task->length - first < kPartRows + kReach ? (uint32_t)(task->length - first) : kPartRows + kReach;
  WARPDICE_UNROLL
  for (uint32_t away = 1; away <= kReach; ++away) {
    WARPDICE_UNROLL
    for (uint32_t k = 0; k < kPartRows; ++k) {
      Value* const below = &part->diagonal[kReach - away][k];
      Value* const above = &part->diagonal[kReach + away][k];
      *below = chosen(k < away && is_open && first == 0, of_real(0), *below);
      *above = chosen(k + away >= left, of_real(0), *above);
    }
  }
}

/// Past the rows that the item owns, the part holds anything.
WARPDICE_STEP void load_part(const struct Task* task, const struct Arrays* arrays, const struct ThreadSlot* slot,
                             struct Part* part, WARPDICE_LOCAL Value* stage) {
  const struct Turns matrix = task->matrix_is_dense != 0
                                  ? turns_in_group(task, slot, 0)
                                  : turns_in_job(task, slot, slot->place.matrix, task->jobs.matrix_row_stride);
  struct Turns side;
  Value rhs[kSides][kPartRows];
  WARPDICE_UNROLL
  for (uint32_t s = 0; s < kSides; ++s) {
    side = turns_in_side(task, slot, s, task->side_is_dense != 0);
    struct Cursor cursor = on_rhs(arrays, side.at, side.step);
    WARPDICE_UNROLL
    for (uint32_t k = 0; k < kPartRows; ++k) {
      rhs[s][k] = take(&cursor, !kIsComplex, side.first + k * side.stride < side.end, of_real(0));
    }
  }
  // With a branch at each load, the loads would not overlap.
  if (has_real_entries(&task->jobs)) {
    WARPDICE_UNROLL
    for (uint32_t d = 0; d < kDiagonals; ++d) {
      load_diagonal(task, arrays, slot, matrix, d, true, part->diagonal[d]);
    }
  } else {
    WARPDICE_UNROLL
    for (uint32_t d = 0; d < kDiagonals; ++d) {
      load_diagonal(task, arrays, slot, matrix, d, false, part->diagonal[d]);
    }
  }
  if (is_staged(task)) {
    WARPDICE_UNROLL
    for (uint32_t s = 0; s < kSides; ++s) {
      pass_to_owners(side, rhs[s], stage);
    }
    WARPDICE_UNROLL
    for (uint32_t d = 0; d < kDiagonals; ++d) {
      pass_to_owners(matrix, part->diagonal[d], stage);
    }
  }
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPartRows; ++k) {
    WARPDICE_UNROLL
    for (uint32_t s = 0; s < kSides; ++s) {
      values_in(&part->rhs[k])[s] = rhs[s][k];
    }
  }
  part->first = (uint32_t)slot->first + slot->own_first;
  clear_corners(task, slot, part);
}

/// Stores one side's unknowns. A job that is not solved must keep its right-hand side.
WARPDICE_STEP void store_part(const struct Task* task, const struct Arrays* arrays, const struct ThreadSlot* slot,
                              uint32_t side, Value* x, bool is_solved, bool all_are_solved,
                              WARPDICE_LOCAL Value* stage) {
  const struct Turns turns = turns_in_side(task, slot, side, task->side_is_dense != 0 && all_are_solved);
  if (is_staged(task)) {
    if (side > 0) {
      group_barrier();
    }
    WARPDICE_UNROLL
    for (uint32_t k = 0; k < kPartRows; ++k) {
      if (k < slot->own_rows) {
        stage[turns.owned + k] = x[k];
      }
    }
    group_barrier();
    WARPDICE_UNROLL
    for (uint32_t k = 0; k < kPartRows; ++k) {
      x[k] = stage[turns.staged + k * turns.staged_stride];
    }
  }
  uint64_t at = turns.at;
  const uint32_t end = is_solved || all_are_solved ? turns.end : 0;
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPartRows; ++k, at += turns.step) {
    if (turns.first + k * turns.stride < end) {
      write_unknown(arrays, at, x[k]);
    }
  }
}
