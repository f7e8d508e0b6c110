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
};

WARPDICE_STEP bool is_wanted(const struct Task* task, const Arrays* arrays, struct Place place) {
  return task->wanted == kEveryJob || arrays->status[place.status] == task->wanted;
}

WARPDICE_STEP struct ThreadSlot thread_slot_of(const struct Task* task, const Arrays* arrays, uint32_t group,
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
  const uint32_t tile_length = task->parts * part_length;
  slot.first = (uint64_t)slot.tile * tile_length;
  const uint64_t left = task->length - slot.first;
  slot.length = !slot.is_wanted ? 0 : left < tile_length ? (uint32_t)left : tile_length;
  return slot;
}

WARPDICE_STEP uint32_t rows_owned(const struct ThreadSlot* slot) {
  return slot->length > slot->part * kPartRows ? slot->length - slot->part * kPartRows : 0;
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
  turns.first = is_staged(task) ? slot->part : slot->part * kPartRows;
  turns.stride = is_staged(task) ? task->parts : 1;
  turns.end = slot->length;
  turns.at = job_at + (slot->first + turns.first) * row_stride;
  turns.step = turns.stride * row_stride;
  turns.staged = slot->member * task->parts * kPartRows + turns.first;
  turns.staged_stride = turns.stride;
  turns.owned = (slot->member * task->parts + slot->part) * kPartRows;
  return turns;
}

/// In a dense array, all items share out all the group's rows. Short jobs then still fill whole cache lines.
WARPDICE_STEP struct Turns turns_in_group(const struct Task* task, const struct ThreadSlot* slot) {
  const uint64_t first_job = slot->job - slot->member;
  const uint64_t jobs_left = task->jobs.count - first_job;
  const uint32_t rows = (uint32_t)task->length;
  struct Turns turns;
  turns.first = item_number();
  turns.stride = group_size();
  turns.end = (jobs_left < task->width ? (uint32_t)jobs_left : task->width) * rows;
  turns.at = first_job * rows + turns.first;
  turns.step = turns.stride;
  turns.staged = turns.first + turns.first / kPaddedRows * task->padding;
  turns.staged_stride = turns.stride + turns.stride / kPaddedRows * task->padding;
  turns.owned = slot->member * (rows + task->padding) + slot->part * kPartRows;
  return turns;
}

/// Reads an element if it is there, and steps to the next.
WARPDICE_STEP Real take(const WARPDICE_GLOBAL Element** from, uint64_t step, bool is_there) {
  const Real value = is_there ? **from : 0;
  *from += step;
  return value;
}

WARPDICE_STEP void pass_to_owners(struct Turns turns, Real* values, WARPDICE_LOCAL Real* stage) {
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

/// Past the rows that the item owns, the part holds anything.
WARPDICE_STEP void load_part(const struct Task* task, const Arrays* arrays, const struct ThreadSlot* slot,
                             struct Part* part, WARPDICE_LOCAL Real* stage) {
  const struct Jobs* const jobs = &task->jobs;
  const struct Turns matrix = task->matrix_is_dense != 0
                                  ? turns_in_group(task, slot)
                                  : turns_in_job(task, slot, slot->place.matrix, jobs->matrix_row_stride);
  const struct Turns side = task->side_is_dense != 0
                                ? turns_in_group(task, slot)
                                : turns_in_job(task, slot, slot->place.side, jobs->side_row_stride);
  const WARPDICE_GLOBAL Element* lower = arrays->lower + matrix.at;
  const WARPDICE_GLOBAL Element* diag = arrays->diag + matrix.at;
  const WARPDICE_GLOBAL Element* upper = arrays->upper + matrix.at;
  const WARPDICE_GLOBAL Element* rhs = arrays->rhs + side.at;
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPartRows; ++k) {
    const bool is_there = matrix.first + k * matrix.stride < matrix.end;
    part->lower[k] = take(&lower, matrix.step, is_there);
    part->diag[k] = take(&diag, matrix.step, is_there);
    part->upper[k] = take(&upper, matrix.step, is_there);
    part->rhs[k] = take(&rhs, side.step, side.first + k * side.stride < side.end);
  }
  if (is_staged(task)) {
    pass_to_owners(matrix, part->lower, stage);
    pass_to_owners(matrix, part->diag, stage);
    pass_to_owners(matrix, part->upper, stage);
    pass_to_owners(side, part->rhs, stage);
  }

  part->first = (uint32_t)slot->first + slot->part * kPartRows;
  const bool opens = jobs->periodic == 0 && slot->tile == 0 && slot->part == 0;
  const bool closes = jobs->periodic == 0 && slot->tile + 1 == task->tiles;
  const uint32_t last = closes ? rows_owned(slot) - 1 : (uint32_t)kPartRows;
  part->lower[0] = opens ? 0 : part->lower[0];
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPartRows; ++k) {
    part->upper[k] = k == last ? 0 : part->upper[k];
  }
}

/// A job that is not solved must keep its right-hand side.
WARPDICE_STEP void store_part(const struct Task* task, const Arrays* arrays, const struct ThreadSlot* slot, Real* x,
                              bool is_solved, bool all_are_solved, WARPDICE_LOCAL Real* stage) {
  const struct Turns turns = task->side_is_dense != 0 && all_are_solved
                                 ? turns_in_group(task, slot)
                                 : turns_in_job(task, slot, slot->place.side, task->jobs.side_row_stride);
  if (is_staged(task)) {
    WARPDICE_UNROLL
    for (uint32_t k = 0; k < kPartRows; ++k) {
      if (k < rows_owned(slot)) {
        stage[turns.owned + k] = x[k];
      }
    }
    group_barrier();
    WARPDICE_UNROLL
    for (uint32_t k = 0; k < kPartRows; ++k) {
      x[k] = stage[turns.staged + k * turns.staged_stride];
    }
  }
  WARPDICE_GLOBAL Element* to = arrays->x + turns.at;
  const uint32_t end = is_solved || all_are_solved ? turns.end : 0;
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPartRows; ++k, to += turns.step) {
    if (turns.first + k * turns.stride < end) {
      *to = (Element)x[k];
    }
  }
}
