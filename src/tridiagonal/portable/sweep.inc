// One thread runs the elimination of pivoting.inc down a system and back up, and gives the system its final status.
//
// Keeping every pivot would take more memory than the input. The sweep keeps a checkpoint before each part instead, and
// computes the part's pivots again on the way back. To save more, it keeps those only for one segment of parts at a
// time, and restores them from a checkpoint at the start of the segment. A CPU is short of arithmetic and not of cache,
// so with kKeepsPivots it keeps that segment's pivots themselves.

enum { kCheckpointReals = kBand == 1 ? kOpenCheckpointReals : kRingCheckpointReals };

/// One job's sweep.
struct Sweep {
  const struct Jobs* jobs;
  const Arrays* arrays;
  struct Place place;
  /// A checkpoint for each part of a segment, and then one for each segment but the last. Their numbers are `stride`
  /// apart.
  WARPDICE_GLOBAL Real* checkpoints;
  uint64_t stride;
  uint64_t segment_parts;
  /// With kKeepsPivots, one for each row of a segment.
  struct Pivot* pivots;
};

WARPDICE_FORMULA void save(const struct Sweep* sweep, uint64_t checkpoint, const struct Carried* carried) {
  WARPDICE_GLOBAL Real* to = sweep->checkpoints + checkpoint * kCheckpointReals * sweep->stride;
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kCheckpointReals / 2; ++k, to += 2 * sweep->stride) {
    const struct BandRow* const row = &carried->row[k / (kWidth + 1)];
    const struct Number number = k % (kWidth + 1) == kWidth ? row->rhs : row->at[k % (kWidth + 1)];
    to[0] = number.value;
    to[sweep->stride] = number.error;
  }
}

/// The drifts come back as 0. Only the first pass needs them.
WARPDICE_FORMULA struct Carried restored(const struct Sweep* sweep, uint64_t checkpoint) {
  const WARPDICE_GLOBAL Real* from = sweep->checkpoints + checkpoint * kCheckpointReals * sweep->stride;
  struct Carried carried;
  WARPDICE_UNROLL
  for (uint32_t i = 0; i < kBand; ++i) {
    WARPDICE_UNROLL
    for (uint32_t k = 0; k <= kWidth; ++k, from += 2 * sweep->stride) {
      const struct Number number = {from[0], from[sweep->stride], 0};
      carried.row[i].at[k] = number;
    }
    carried.row[i].rhs = carried.row[i].at[kWidth];
    carried.row[i].at[kWidth] = exact(0);
  }
  return carried;
}

/// Takes in the rows of a part, and gives the pivots of the unknowns kBand positions before them. Returns the status.
WARPDICE_FORMULA uint32_t eliminate_part(const struct Sweep* sweep, uint64_t part, bool may_pivot,
                                         struct Carried* carried, struct Pivot* pivots) {
  allow_interrupt_at(part);
  const uint64_t first = part * kPartRows;
  struct Row rows[kPartRows];
  if (kBand == 1) {
    read_open_rows(sweep->jobs, sweep->arrays, sweep->place, first, rows);
  } else {
    WARPDICE_UNROLL
    for (uint32_t k = 0; k < kPartRows; ++k) {
      rows[k] = read_row(sweep->jobs, sweep->arrays, sweep->place, true, row_at(first + k, sweep->jobs->rows));
    }
  }
  uint32_t status = kPivoted;
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPartRows; ++k) {
    status = worse(status, advance(carried, band_row(rows[k], first + k, sweep->jobs->rows), may_pivot, &pivots[k]));
  }
  return status;
}

/// Eliminates from the start of a segment up to the part `end`, and saves the checkpoints. Returns the status.
WARPDICE_FORMULA uint32_t go_down(const struct Sweep* sweep, uint64_t segment, uint64_t end, bool may_pivot) {
  struct Carried carried = segment == 0 ? before_first_row() : restored(sweep, sweep->segment_parts + segment - 1);
  uint32_t status = kPivoted;
  uint64_t in_segment = 0;
  for (uint64_t part = segment * sweep->segment_parts; part < end && status == kPivoted; ++part, ++in_segment) {
    if (in_segment == sweep->segment_parts) {
      save(sweep, sweep->segment_parts + segment++, &carried);
      in_segment = 0;
    }
    if (!kKeepsPivots) {
      save(sweep, in_segment, &carried);
    }
    struct Pivot unused[kPartRows];
    status = eliminate_part(sweep, part, may_pivot, &carried,
                            kKeepsPivots ? sweep->pivots + in_segment * kPartRows : unused);
  }
  return status;
}

/// What back substitution carries upwards.
struct Solution {
  struct Number later[kWidth];
  Real largest, largest_error, probe;
};

/// Back-substitutes through one part. It writes only that part's own rows, since x may be rhs.
WARPDICE_FORMULA void go_up(const struct Sweep* sweep, uint64_t part, const struct Pivot* pivots, bool writes,
                            struct Solution* solution) {
  const struct Jobs* const jobs = sweep->jobs;
  WARPDICE_UNROLL
  for (int k = kPartRows - 1; k >= 0; --k) {
    const uint64_t position = part * kPartRows + (uint32_t)k;
    const struct Number x = solution->later[kBand - 1];
    const Element stored = (Element)(x.value + x.error);
    solution->largest = larger_size(x.value + x.error, solution->largest);
    solution->largest_error = larger_size(x.error, solution->largest_error);
    solution->probe = probed(solution->probe, stored);
    if (writes && position < jobs->rows) {
      sweep->arrays->x[sweep->place.side + row_at(position, jobs->rows) * jobs->side_row_stride] = stored;
    }
    substitute(&pivots[k], solution->later);
  }
}

/// Solves the system once. Returns kPivoted, or the reason for failing.
WARPDICE_FORMULA uint32_t solve_once(const struct Sweep* sweep, bool may_pivot, bool writes) {
  struct Solution solution;
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kWidth; ++k) {
    solution.later[k] = exact(0);
  }
  solution.largest = solution.largest_error = solution.probe = 0;

  const uint64_t parts = (sweep->jobs->rows + kBand + kPartRows - 1) / kPartRows;
  for (uint64_t end = parts; end > 0;) {
    const uint64_t segment = (end - 1) / sweep->segment_parts;
    // The first pass covers the whole system, and leaves the checkpoints of the last segment.
    const uint32_t status = go_down(sweep, end == parts ? 0 : segment, end, may_pivot);
    if (status != kPivoted) {
      return status;
    }
    for (const uint64_t first = segment * sweep->segment_parts; end > first; --end) {
      const uint64_t in_segment = end - 1 - first;
      struct Pivot again[kPartRows];
      if (!kKeepsPivots) {
        struct Carried carried = restored(sweep, in_segment);
        eliminate_part(sweep, end - 1, may_pivot, &carried, again);
      }
      go_up(sweep, end - 1, kKeepsPivots ? sweep->pivots + in_segment * kPartRows : again, writes, &solution);
    }
  }
  // The correction is itself off by about the square of the error, so it can be trusted only while that is small.
  return 16 * solution.largest_error > solution.largest ? kIllConditioned : solution.probe != 0 ? kNotFinite : kPivoted;
}

/// Returns the status. A ring whose columns differ hugely in size can mislead the choice of pivots, so one that fails
/// gets a second try without them. Its first try must therefore leave rhs intact.
WARPDICE_FORMULA uint32_t solve(const struct Sweep* sweep, bool may_pivot) {
  const bool has_second_try = kBand == 2 && may_pivot;
  bool pivots = may_pivot;
  bool writes = !has_second_try || sweep->arrays->x != sweep->arrays->rhs;
  uint32_t failure = kPivoted;
  for (;; writes = true) {
    const uint32_t status = solve_once(sweep, pivots, writes);
    if (status == kPivoted && writes) {
      return may_pivot ? kPivoted : kSolved;
    }
    if (status != kPivoted && !(has_second_try && pivots)) {
      // Without pivoting, a zero pivot does not show that the matrix is singular.
      return has_second_try ? failure : status == kSingular && !may_pivot ? (uint32_t)kUntrusted : status;
    }
    failure = status;
    pivots = status == kPivoted;
  }
}

/// Fills the x of a failed job with NaN. Returns kNotFinite if an input is the cause, and otherwise `status`.
WARPDICE_FORMULA uint32_t give_up(const struct Sweep* sweep, uint32_t status) {
  Real probe = 0;
  for (uint64_t row = 0; row < sweep->jobs->rows; ++row) {
    allow_interrupt_at(row);
    struct Row given = read_row(sweep->jobs, sweep->arrays, sweep->place, kBand == 2, row);
    // This status comes only after x is written, and that may have replaced rhs.
    given.rhs = status == kIllConditioned ? 0 : given.rhs;
    probe = probed_row(probe, given);
    sweep->arrays->x[sweep->place.side + row * sweep->jobs->side_row_stride] = (Element)not_a_number();
  }
  return probe == 0 ? status : (uint32_t)kNotFinite;
}

/// Whether any of the jobs from `first` on, `step` apart, is not solved yet. Usually none is, and a loop that does
/// nothing else lets a GPU overlap its loads.
WARPDICE_FORMULA bool has_unsolved(const struct Jobs* jobs, const Arrays* arrays, uint64_t first, uint64_t step) {
  uint32_t status = kSolved;
  for (uint64_t job = first; job < jobs->count; job += 4 * step) {
    WARPDICE_UNROLL
    for (uint32_t k = 0; k < 4; ++k) {
      status =
          worse(status, arrays->status[place_of(jobs, job + k * step < jobs->count ? job + k * step : job).status]);
    }
  }
  return status > kPivoted;
}

/// The last stage of every job. It solves the job if its status is `wanted`, and stores and returns the final status.
WARPDICE_FORMULA uint32_t finish(const struct Sweep* sweep, uint32_t wanted, bool may_pivot) {
  WARPDICE_GLOBAL unsigned char* const stored = sweep->arrays->status + sweep->place.status;
  const uint32_t before = wanted == kEveryJob ? (uint32_t)kEveryJob : *stored;
  uint32_t status = before == wanted ? solve(sweep, may_pivot) : before;
  if (status > kPivoted) {
    status = give_up(sweep, status);
  }
  if (status != before) {
    *stored = (unsigned char)status;
  }
  return status;
}
