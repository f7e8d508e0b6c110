// How the rows of a GPU's tree get into the registers of the work-items that own them, and the unknowns out again.
//
// Computing addresses could easily take more instructions than the elimination does. So the common layouts have code of
// their own, in which the offsets are constants.

/// The rows that an item reads or writes in an array. Along the rows, the items take turns, so that a warp's accesses
/// are adjacent, and the rows pass through the group's memory on their way to and from their owners.
struct Turns {
  /// In the array.
  uint64_t at, step;
  /// The rows are first + k * stride, below the end.
  uint32_t first, stride, end;
  /// In the group's memory: the first of those, and the first that the item owns.
  uint32_t staged, owned;
  /// As in Task.
  uint32_t padding, padded_bits;
  /// If false, they are the item's own rows.
  bool are_staged;
};

/// For any layout. The items of a job share out its tile.
WARPDICE_STEP struct Turns turns_in_job(const struct Task* task, const struct ThreadSlot* slot, uint64_t job_at,
                                        uint64_t row_stride) {
  struct Turns turns;
  turns.are_staged = task->along_rows != 0;
  turns.first = turns.are_staged ? slot->part : slot->own_first;
  turns.stride = turns.are_staged ? task->parts : 1;
  turns.end = turns.are_staged ? slot->length : slot->own_first + slot->own_rows;
  turns.at = job_at + (slot->first + turns.first) * row_stride;
  turns.step = turns.stride * row_stride;
  turns.staged = slot->member * task->parts * kPartRows + turns.first;
  turns.owned = slot->member * task->parts * kPartRows + slot->own_first;
  turns.padding = turns.padded_bits = 0;
  return turns;
}

/// For a group whose rows lie together, `job_stride` from one job to the next, which is 0 or the jobs' length. Each
/// warp takes a stretch of them.
WARPDICE_STEP struct Turns turns_in_group(const struct Task* task, const struct ThreadSlot* slot, uint64_t job_at,
                                          uint32_t job_stride) {
  struct Turns turns;
  turns.are_staged = true;
  turns.first = item_number() / kWarpItems * kWarpItems * kPartRows + item_number() % kWarpItems;
  turns.stride = turns.step = kWarpItems;
  const uint64_t first_job = slot->job - slot->member;
  const uint64_t jobs_left = task->jobs.count - first_job;
  turns.end = slot->tile_length + ((jobs_left < task->width ? (uint32_t)jobs_left : task->width) - 1) * job_stride;
  turns.at = (task->width == 1 ? job_at : first_job * job_stride) + slot->first + turns.first;
  turns.staged = turns.first;
  turns.padding = kHasPadding && job_stride != 0 ? task->padding : 0;
  turns.padded_bits = task->padded_bits;
  turns.owned = slot->member * (job_stride + turns.padding) + slot->own_first;
  return turns;
}

/// The end of the turns in one of the item's sides. The last share of the jobs may be short.
WARPDICE_STEP uint32_t end_in_side(const struct Task* task, const struct ThreadSlot* slot, struct Turns turns,
                                   uint32_t side, bool is_dense) {
  const uint64_t first_job = slot->job - (is_dense ? slot->member : 0) + side * task->jobs.count;
  const uint64_t jobs_left = first_job < task->all_jobs ? task->all_jobs - first_job : 0;
  const uint32_t rows_left = is_dense ? (uint32_t)jobs_left * slot->tile_length : jobs_left > 0 ? turns.end : 0;
  return side == 0 || jobs_left >= task->width || rows_left > turns.end ? turns.end : rows_left;
}

WARPDICE_STEP bool has_turn(struct Turns turns, uint32_t k) {
  return (int)(k * turns.stride) < (int)turns.end - (int)turns.first;
}

WARPDICE_STEP uint32_t staged_at(struct Turns turns, uint32_t k) {
  const uint32_t row = turns.staged + k * turns.stride;
  return row + (row >> turns.padded_bits) * turns.padding;
}

WARPDICE_STEP void pass_to_owners(struct Turns turns, Value* values, WARPDICE_LOCAL Value* stage) {
  if (kSkipsBarriers && !turns.are_staged) {
    return;
  }
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPartRows; ++k) {
    if (turns.are_staged) {
      stage[staged_at(turns, k)] = values[k];
    }
  }
  group_barrier();
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPartRows; ++k) {
    values[k] = turns.are_staged ? stage[turns.owned + k] : values[k];
  }
  group_barrier();
}

/// Reads an item's turns in one array.
WARPDICE_STEP void load_turns(struct Turns turns, struct Cursor cursor, bool is_real, Value* values) {
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPartRows; ++k) {
    Value any = value_of(any_real((Real)0), any_real((Real)0));
    WARPDICE_UNDEFINED(any);
    values[k] = take(&cursor, is_real, has_turn(turns, k), any);
  }
}

/// Asks the cache for the rows of the group that is task->ahead elements further on. Memory is fastest in long bursts,
/// so across the rows, several groups take turns to ask for each other's lines too.
WARPDICE_STEP void look_ahead(const struct Task* task, const struct ThreadSlot* slot, struct Turns turns, bool is_dense,
                              const WARPDICE_GLOBAL void* array, bool is_real) {
  const uint32_t bytes = (is_real ? 1 : 2) * (uint32_t)sizeof(Component);
  const uint32_t in_line = kLineBytes / bytes;
  const WARPDICE_GLOBAL unsigned char* at = (const WARPDICE_GLOBAL unsigned char*)array + turns.at * bytes;
  if (is_dense) {
    const uint32_t row = item_number() * in_line;
    at += ((uint64_t)task->ahead + row - turns.first) * bytes;
    WARPDICE_UNROLL
    for (uint32_t k = 0; k < kPartRows; k += in_line) {
      if (row + k * group_size() < turns.end) {
        prefetch_line(at + k * group_size() * bytes);
      }
    }
    return;
  }
  if ((slot->band + slot->part) % kBandsInBurst == 0 && slot->member * in_line < kBandsInBurst * task->width) {
    at += ((uint64_t)task->ahead + slot->member * (in_line - 1) - slot->band % kBandsInBurst * task->width) * bytes;
    for (uint32_t k = 0; k < slot->own_rows; ++k, at += turns.step * bytes) {
      prefetch_line(at);
    }
  }
}

/// For a matrix that is not transposed, and has whole diagonals.
WARPDICE_STEP void load_matrix(const struct Arrays* arrays, struct Turns turns, struct Part* part) {
  WARPDICE_UNROLL
  for (uint32_t d = 0; d < kDiagonals; ++d) {
    const WARPDICE_GLOBAL Component* const array = (const WARPDICE_GLOBAL Component*)arrays->diagonal[d + 2 - kReach];
    const struct Cursor cursor = {array + turns.at * kComponents, turns.step * kComponents};
    load_turns(turns, cursor, !kIsComplex, part->diagonal[d]);
  }
}

/// For any matrix. A transposed one has an entry in the row of its column. This leaves out the columns outside the job,
/// or outside the group's dense jobs, which may be outside the array. A ring has those entries at the other end.
WARPDICE_STEP void load_any_matrix(const struct Task* task, const struct Arrays* arrays, const struct ThreadSlot* slot,
                                   struct Turns turns, bool is_real, struct Part* part) {
  const struct Jobs* const jobs = &task->jobs;
  const bool is_transposed = jobs->transposed != 0;
  const uint64_t rows_left = task->tiles == 1 && turns.are_staged ? turns.end : task->length - slot->first;
  WARPDICE_UNROLL
  for (uint32_t d = 0; d < kDiagonals; ++d) {
    const uint32_t above = d > kReach && is_transposed ? d - kReach : 0;
    const uint32_t begin = d < kReach && is_transposed && slot->tile == 0 ? kReach - d : 0;
    const uint32_t end = rows_left >= turns.end + above ? turns.end
                         : rows_left > above            ? (uint32_t)rows_left - above
                                                        : 0;
    struct Cursor cursor = on_diagonal(jobs, arrays, d, turns.at, turns.step, is_real);
    WARPDICE_UNROLL
    for (uint32_t k = 0; k < kPartRows; ++k) {
      const uint32_t row = turns.first + k * turns.stride;
      part->diagonal[d][k] = take(&cursor, is_real, row < end && (k + d >= kReach || row >= begin), of_real(0));
    }
    if (d != kReach && is_transposed && jobs->periodic != 0) {
      cursor =
          on_diagonal(jobs, arrays, d, turns.at + around_ring(jobs, d) * jobs->matrix_row_stride, turns.step, is_real);
      WARPDICE_UNROLL
      for (uint32_t k = 0; k < kPartRows; ++k) {
        const uint32_t row = turns.first + k * turns.stride;
        const bool is_outside = d < kReach ? k + d < kReach && row < begin : row >= end;
        part->diagonal[d][k] = take(&cursor, is_real, row < turns.end && is_outside, part->diagonal[d][k]);
      }
    }
  }
}

/// A matrix that is constant along its rows needs no turns.
WARPDICE_STEP void load_constants(const struct Task* task, const struct Arrays* arrays, const struct ThreadSlot* slot,
                                  struct Part* part) {
  const bool is_real = has_real_entries(&task->jobs);
  WARPDICE_UNROLL
  for (uint32_t d = 0; d < kDiagonals; ++d) {
    struct Cursor cursor = on_diagonal(&task->jobs, arrays, d, slot->place.matrix, 0, is_real);
    const Value entry = take(&cursor, is_real, slot->is_wanted, of_real(0));
    WARPDICE_UNROLL
    for (uint32_t k = 0; k < kPartRows; ++k) {
      part->diagonal[d][k] = entry;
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
                             bool is_dense, struct Part* part, WARPDICE_LOCAL Value* stage) {
  const struct Jobs* const jobs = &task->jobs;
  const struct Turns side = is_dense ? turns_in_group(task, slot, slot->place.side, slot->tile_length)
                                     : turns_in_job(task, slot, slot->place.side, jobs->side_row_stride);
  struct Turns matrix = is_dense ? turns_in_group(task, slot, slot->place.matrix,
                                                  jobs->axis[0].stride.matrix != 0 ? slot->tile_length : 0)
                                 : turns_in_job(task, slot, slot->place.matrix, jobs->matrix_row_stride);
  Value rhs[kSides][kPartRows];
  WARPDICE_UNROLL
  for (uint32_t s = 0; s < kSides; ++s) {
    struct Turns turns = side;
    turns.end = end_in_side(task, slot, side, s, is_dense);
    load_turns(turns, on_rhs(arrays, side.at + s * task->share_stride.side, side.step), !kIsComplex, rhs[s]);
  }
  if (jobs->matrix_row_stride == 0) {
    load_constants(task, arrays, slot, part);
    matrix.are_staged = false;
  } else if (kIsComplex && has_real_entries(jobs)) {
    load_any_matrix(task, arrays, slot, matrix, true, part);
  } else if (jobs->transposed != 0 || jobs->has_constant_off_diagonals != 0) {
    load_any_matrix(task, arrays, slot, matrix, !kIsComplex, part);
  } else if (has_turn(matrix, 0)) {
    load_matrix(arrays, matrix, part);
  }
  if (kSkipsBarriers && side.at < task->ahead_end) {
    WARPDICE_UNROLL
    for (uint32_t s = 0; s < kSides; ++s) {
      look_ahead(task, slot, side, is_dense, on_rhs(arrays, s * task->share_stride.side, 0).at, !kIsComplex);
    }
    WARPDICE_UNROLL
    for (uint32_t d = 0; d < kDiagonals; ++d) {
      if (task->matrix_moves_with_sides != 0 && (d == kReach || jobs->has_constant_off_diagonals == 0)) {
        look_ahead(task, slot, side, is_dense, arrays->diagonal[d + 2 - kReach], has_real_entries(jobs));
      }
    }
  }
  WARPDICE_UNROLL
  for (uint32_t s = 0; s < kSides; ++s) {  // NOLINT(modernize-loop-convert): OpenCL C has no other loop
    pass_to_owners(side, rhs[s], stage);
  }
  WARPDICE_UNROLL
  for (uint32_t d = 0; d < kDiagonals; ++d) {
    pass_to_owners(matrix, part->diagonal[d], stage);
  }
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPartRows; ++k) {
    WARPDICE_UNROLL
    for (uint32_t s = 0; s < kSides; ++s) {
      values_in(&part->rhs[k])[s] = rhs[s][k];
    }
  }
}

/// `statuses` has a byte for each side. A job that is not solved must keep its right-hand side, so
/// `is_dense` needs all the group's jobs to be solved.
WARPDICE_STEP void store_part(const struct Task* task, const struct Arrays* arrays, const struct ThreadSlot* slot,
                              bool is_dense, Side* unknowns, uint32_t statuses, WARPDICE_LOCAL Value* stage) {
  const struct Turns all = is_dense ? turns_in_group(task, slot, slot->place.side, slot->tile_length)
                                    : turns_in_job(task, slot, slot->place.side, task->jobs.side_row_stride);
  WARPDICE_UNROLL
  for (uint32_t s = 0; s < kSides; ++s) {
    struct Turns turns = all;
    turns.end = is_dense || (statuses >> 8 * s & 0xff) == kSolved ? end_in_side(task, slot, all, s, is_dense) : 0;
    Value x[kPartRows];
    WARPDICE_UNROLL
    for (uint32_t k = 0; k < kPartRows; ++k) {
      x[k] = values_in(&unknowns[k])[s];
    }
    if (turns.are_staged || !kSkipsBarriers) {
      if (kSides > 1) {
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
        x[k] = turns.are_staged ? stage[staged_at(turns, k)] : x[k];
      }
    }
    WARPDICE_GLOBAL Component* to =
        (WARPDICE_GLOBAL Component*)arrays->x + (turns.at + s * task->share_stride.side) * kComponents;
    WARPDICE_UNROLL
    for (uint32_t k = 0; k < kPartRows; ++k, to += turns.step * kComponents) {
      if (has_turn(turns, k)) {
        store(to, x[k]);
      }
    }
  }
}
