// A tree of joins on a GPU. A work-item reduces a part in its registers, and its group joins the parts of a tile.
// Each item but a tile's first makes one join, and keeps that link in its registers for the way down.

/// A work-item's share of a Task.
struct Seat {
  struct Place place;
  bool is_wanted;
  uint32_t part;
  /// From the slot of one part to that of the next.
  uint32_t step;
  /// The tile's first row or run in the job, how many it has, and its node in the level above.
  uint64_t first;
  uint32_t length;
  uint64_t job, node_above;
};

WARPDICE_STEP struct Seat seat_of(const struct Task* task, const Arrays* arrays, uint32_t part_length) {
  // Expanding starts where reducing ended, which is still in the cache.
  const uint32_t group = (uint32_t)(task->phase == kExpand ? group_count() - 1 - group_number() : group_number());
  const uint32_t tiles = (uint32_t)task->tiles;
  const bool along_rows = task->along_rows != 0;
  const uint32_t items_in_line = along_rows ? task->parts : task->width;
  uint32_t tile = 0;
  uint32_t band = group;
  if (tiles > 1) {
    const uint32_t groups_in_line = along_rows ? tiles : (uint32_t)group_count() / tiles;
    tile = along_rows ? group % groups_in_line : group / groups_in_line;
    band = along_rows ? group / groups_in_line : group % groups_in_line;
  }

  struct Seat seat;
  seat.part = along_rows ? item_number() % items_in_line : item_number() / items_in_line;
  seat.step = along_rows ? 1 : task->width;
  seat.job =
      (uint64_t)band * task->width + (along_rows ? item_number() / items_in_line : item_number() % items_in_line);
  seat.node_above = task->nodes_above + seat.job * tiles + tile;
  seat.place = place_of(&task->jobs, seat.job);
  seat.is_wanted =
      seat.job < task->jobs.count && (task->wanted == kEveryJob || arrays->status[seat.place.status] == task->wanted);
  const uint32_t tile_length = task->parts * part_length;
  seat.first = (uint64_t)tile * tile_length;
  const uint64_t left = task->length - seat.first;
  seat.length = !seat.is_wanted ? 0 : left < tile_length ? (uint32_t)left : tile_length;
  return seat;
}

/// The same for the whole group.
WARPDICE_STEP bool has_work(const struct Task* task, const struct Seat* seat, WARPDICE_LOCAL union Slot* slots) {
  return !kSkipsBarriers || task->wanted == kEveryJob || in_any_item(seat->is_wanted, &slots->node.ends.are_solved);
}

/// What a tile's first item does with the tile's run.
WARPDICE_STEP void at_root(const struct Task* task, const Arrays* arrays, const struct Seat* seat,
                           WARPDICE_LOCAL union Node* node) {
  WARPDICE_GLOBAL union Node* const above = (WARPDICE_GLOBAL union Node*)arrays->room + seat->node_above;
  if (task->phase == kReduce) {
    above->run = node->run;
  } else if (task->phase == kExpand) {
    node->ends = above->ends;
  } else {
    struct Edge edge;
    const uint32_t status = closed(node->run, task->jobs.periodic != 0, &edge);
    const struct Ends ends = {edge, edge, status == kSuccess};
    node->ends = ends;
    arrays->status[seat->place.status] = (unsigned char)status;
  }
}

/// From each item's run to its ends, which it leaves in the item's slot unless the phase is kReduce.
WARPDICE_STEP void up_and_down(const struct Task* task, const Arrays* arrays, const struct Seat* seat, struct Run run,
                               bool has_run, WARPDICE_LOCAL union Slot* slots) {
  WARPDICE_LOCAL union Node* const own = &slots[item_number()].node;
  const uint32_t reach = has_run ? seat->part & (0U - seat->part) : 0;
  WARPDICE_LOCAL union Node* const partner = &slots[item_number() - reach * seat->step].node;
  own->run = run;
  struct Link link;
  uint32_t level = 1;
  for (; level < task->parts; level *= 2) {
    group_barrier();
    if (level == reach) {
      partner->run = joined(partner->run, own->run, &link);
    }
  }
  group_barrier();
  if (has_run && seat->part == 0) {
    at_root(task, arrays, seat, own);
  }
  for (level = task->phase == kReduce ? 0 : level / 2; level > 0; level /= 2) {
    group_barrier();
    if (level == reach) {
      split(link, partner, own);
    }
  }
  group_barrier();
}

/// The rows of its tile that an item reads and writes. Along the rows, the items take turns, so that a warp's accesses
/// are adjacent, and the rows reach their owners through the slots.
struct Turns {
  bool are_staged;
  uint32_t first, stride;
  /// The slot of the job's first part, and the step to the next.
  uint32_t slot, slot_step;
};

WARPDICE_STEP struct Turns turns_of(const struct Task* task, const struct Seat* seat) {
  const bool are_staged = task->along_rows != 0 || !kSkipsBarriers;
  const struct Turns turns = {are_staged, are_staged ? seat->part : seat->part * kPartRows, are_staged ? task->parts : 1,
                              item_number() - seat->part * seat->step, kSkipsBarriers ? 1 : seat->step};
  return turns;
}

WARPDICE_STEP WARPDICE_LOCAL Real* staged(struct Turns turns, uint32_t k, WARPDICE_LOCAL union Slot* slots) {
  const uint32_t row = turns.first + k * turns.stride;
  return &slots[turns.slot + row / kPartRows * turns.slot_step].rows[row % kPartRows];
}

WARPDICE_STEP void pass_to_owners(struct Turns turns, Real* values, WARPDICE_LOCAL union Slot* slots) {
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPartRows; ++k) {
    *staged(turns, k, slots) = values[k];
  }
  group_barrier();
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPartRows; ++k) {
    values[k] = slots[item_number()].rows[k];
  }
  group_barrier();
}

WARPDICE_STEP void take_from_owners(struct Turns turns, Real* values, WARPDICE_LOCAL union Slot* slots) {
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPartRows; ++k) {
    slots[item_number()].rows[k] = values[k];
  }
  group_barrier();
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPartRows; ++k) {
    values[k] = *staged(turns, k, slots);
  }
}

/// Reads an element if it is there, and steps to the next.
WARPDICE_STEP Real take(const WARPDICE_GLOBAL Real** from, uint64_t step, bool is_there) {
  const Real value = is_there ? **from : 0;
  *from += step;
  return value;
}

WARPDICE_STEP void load_part(const struct Task* task, const Arrays* arrays, const struct Seat* seat, struct Part* part,
                             WARPDICE_LOCAL union Slot* slots) {
  const struct Jobs* const jobs = &task->jobs;
  const struct Turns turns = turns_of(task, seat);
  const bool opens = jobs->periodic == 0 && seat->first + turns.first == 0;
  const bool closes = jobs->periodic == 0 && seat->first + seat->length == jobs->rows;
  const uint32_t rows_with_upper = seat->length - (closes ? 1 : 0);
  const uint64_t matrix = seat->place.matrix + (seat->first + turns.first) * jobs->matrix_row_stride;
  const WARPDICE_GLOBAL Real* lower = arrays->lower + matrix;
  const WARPDICE_GLOBAL Real* diag = arrays->diag + matrix;
  const WARPDICE_GLOBAL Real* upper = arrays->upper + matrix;
  const WARPDICE_GLOBAL Real* rhs = arrays->rhs + seat->place.side + (seat->first + turns.first) * jobs->side_row_stride;
  const uint64_t matrix_step = turns.stride * jobs->matrix_row_stride;
  const uint64_t side_step = turns.stride * jobs->side_row_stride;
  WARPDICE_UNROLL
  for (uint32_t k = 0, row = turns.first; k < kPartRows; ++k, row += turns.stride) {
    part->lower[k] = take(&lower, matrix_step, row < seat->length && (k > 0 || !opens));
    part->diag[k] = take(&diag, matrix_step, row < seat->length);
    part->upper[k] = take(&upper, matrix_step, row < rows_with_upper);
    part->rhs[k] = take(&rhs, side_step, row < seat->length);
  }
  if (turns.are_staged) {
    pass_to_owners(turns, part->lower, slots);
    pass_to_owners(turns, part->diag, slots);
    pass_to_owners(turns, part->upper, slots);
    pass_to_owners(turns, part->rhs, slots);
  }
}

WARPDICE_STEP void store_part(const struct Task* task, const Arrays* arrays, const struct Seat* seat, Real* x,
                              bool is_solved, WARPDICE_LOCAL union Slot* slots) {
  const struct Turns turns = turns_of(task, seat);
  if (turns.are_staged) {
    take_from_owners(turns, x, slots);
  }
  const uint64_t row_stride = task->jobs.side_row_stride;
  WARPDICE_GLOBAL Real* to = arrays->x + seat->place.side + (seat->first + turns.first) * row_stride;
  const uint32_t end = is_solved ? seat->length : 0;
  Real probe = 0;
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPartRows; ++k, to += turns.stride * row_stride) {
    if (turns.first + k * turns.stride < end) {
      *to = x[k];
      probe = probed(probe, x[k]);
    }
  }
  if (probe != 0) {
    arrays->status[seat->place.status] = kNotFinite;
  }
}

/// The tree's lowest level.
WARPDICE_STEP void tree_of_rows(const struct Task* task, const Arrays* arrays, WARPDICE_LOCAL union Slot* slots) {
  const struct Seat seat = seat_of(task, arrays, kPartRows);
  if (!has_work(task, &seat, slots)) {
    return;
  }
  struct Part part;
  load_part(task, arrays, &seat, &part, slots);
  const uint32_t rows = seat.length > seat.part * kPartRows ? seat.length - seat.part * kPartRows : 0;
  struct PartLinks links;
  up_and_down(task, arrays, &seat, run_of_part(&part, rows, &links), rows > 0, slots);
  if (kSkipsBarriers && task->phase == kReduce) {
    return;
  }
  const struct Ends ends = slots[item_number()].node.ends;
  // An item with no part of its own may still have turns.
  const bool is_solved = task->phase != kReduce && slots[item_number() - seat.part * seat.step].node.ends.are_solved != 0;
  // This also puts the root's status before any that store_part writes.
  group_barrier_for_all_memory();
  Real x[kPartRows];
  unknowns_of_part(&links, rows, ends.left, ends.right, x);
  store_part(task, arrays, &seat, x, is_solved, slots);
}

/// A higher level, with a run of the level below for each item.
WARPDICE_STEP void tree_of_runs(const struct Task* task, const Arrays* arrays, WARPDICE_LOCAL union Slot* slots) {
  const struct Seat seat = seat_of(task, arrays, 1);
  if (!has_work(task, &seat, slots)) {
    return;
  }
  const bool has_run = seat.part < seat.length;
  WARPDICE_GLOBAL union Node* const node = (WARPDICE_GLOBAL union Node*)arrays->room + task->nodes +
                                           (has_run ? seat.job * task->length + seat.first + seat.part : 0);
  struct Run run;
  if (has_run) {
    run = node->run;
  }
  up_and_down(task, arrays, &seat, run, has_run, slots);
  if (has_run && task->phase != kReduce) {
    node->ends = slots[item_number()].node.ends;
  }
}
