// One thread runs the elimination of pivoting.inc down a system and back up. On the CPU, each lane has a system.
//
// Keeping every pivot would take more memory than the input. The sweep keeps a checkpoint before each part instead, and
// computes the part's pivots again on the way back. To save more, it keeps those only for one segment of parts at a
// time, and restores them from a checkpoint at the start of the segment. A CPU is short of arithmetic and not of cache,
// so with kKeepsPivots it keeps that segment's pivots themselves.
//
// The includer supplies a `struct Source`, with read_part and write_part, which take positions.

/// A checkpoint has the value and the error of each entry that the sweep carries.
enum { kCheckpointValues = 2 * kBand * (kWidth + 1) };

struct Sweep {
  const struct Source* source;
  uint64_t rows;
  bool is_in_place;
  /// A checkpoint for each part of a segment, and then one for each segment but the last. With kKeepsPivots it has only
  /// the latter. Their values are `stride` apart.
  WARPDICE_GLOBAL Value* checkpoints;
  uint64_t stride;
  uint64_t segment_parts;
  /// With kKeepsPivots, one for each row of a segment.
  struct Pivot* pivots;
};

WARPDICE_FORMULA uint64_t checkpoint_after(const struct Sweep* sweep, uint64_t segment) {
  return (kKeepsPivots ? 0 : sweep->segment_parts) + segment;
}

WARPDICE_FORMULA void save(const struct Sweep* sweep, uint64_t checkpoint, const struct Carried* carried) {
  WARPDICE_GLOBAL Value* to = sweep->checkpoints + checkpoint * kCheckpointValues * sweep->stride;
  WARPDICE_UNROLL
  for (uint32_t i = 0; i < kBand; ++i) {
    WARPDICE_UNROLL
    for (uint32_t k = 0; k <= kWidth; ++k, to += 2 * sweep->stride) {
      const struct Number number = k == kWidth ? carried->row[i].rhs : carried->row[i].at[k];
      to[0] = number.value;
      to[sweep->stride] = number.error;
    }
  }
}

/// The drifts come back as 0. Only the first pass needs them.
WARPDICE_FORMULA struct Carried restored(const struct Sweep* sweep, uint64_t checkpoint) {
  const WARPDICE_GLOBAL Value* from = sweep->checkpoints + checkpoint * kCheckpointValues * sweep->stride;
  struct Carried carried;
  WARPDICE_UNROLL
  for (uint32_t i = 0; i < kBand; ++i) {
    WARPDICE_UNROLL
    for (uint32_t k = 0; k <= kWidth; ++k, from += 2 * sweep->stride) {
      const struct Kept number = {from[0], from[sweep->stride]};
      carried.row[i].at[k] = number_of(number);
    }
    carried.row[i].rhs = carried.row[i].at[kWidth];
    carried.row[i].at[kWidth] = integer(0);
  }
  return carried;
}

/// Takes in the rows of a part, and gives the pivots of the unknowns kBand positions before them.
WARPDICE_FORMULA void eliminate_part(const struct Sweep* sweep, uint64_t part, bool may_pivot, struct Carried* carried,
                                     struct Pivot* pivots, struct Trouble* trouble) {
  const uint64_t first = part * kPartRows;
  allow_interrupt_at(first);
  struct Entries rows[kPartRows];
  read_part(sweep->source, first, rows);
  WARPDICE_UNROLL_IF_LIGHT
  for (uint32_t k = 0; k < kPartRows; ++k) {
    advance(carried, band_row(rows[k], first + k, sweep->rows), may_pivot, &pivots[k], trouble);
  }
}

WARPDICE_FORMULA Mask without(Mask lanes, struct Trouble trouble) {
  return lanes && !(trouble.is_singular || trouble.needs_pivoting);
}

/// Eliminates from the start of a segment up to the part `end`, and saves the checkpoints. It stops early once all the
/// lanes have met trouble.
WARPDICE_FORMULA void go_down(const struct Sweep* sweep, uint64_t segment, uint64_t end, bool may_pivot, Mask lanes,
                              struct Trouble* trouble) {
  struct Carried carried = segment == 0 ? before_first_row() : restored(sweep, checkpoint_after(sweep, segment - 1));
  uint64_t in_segment = 0;
  for (uint64_t part = segment * sweep->segment_parts; part < end && in_any_lane(without(lanes, *trouble));
       ++part, ++in_segment) {
    if (in_segment == sweep->segment_parts) {
      save(sweep, checkpoint_after(sweep, segment++), &carried);
      in_segment = 0;
    }
    if (!kKeepsPivots) {
      save(sweep, in_segment, &carried);
    }
    struct Pivot unused[kPartRows];
    eliminate_part(sweep, part, may_pivot, &carried, kKeepsPivots ? sweep->pivots + in_segment * kPartRows : unused,
                   trouble);
  }
}

/// What back substitution carries upwards.
struct Solution {
  struct Kept later[kWidth];
  Real largest, largest_error, probe;
};

/// Back-substitutes through one part. It writes only that part's own rows, since x may be rhs.
WARPDICE_FORMULA void go_up(const struct Sweep* sweep, uint64_t part, const struct Pivot* pivots, Mask writes,
                            struct Solution* solution) {
  Value x[kPartRows];
  WARPDICE_UNROLL_IF_LIGHT
  for (int k = kPartRows - 1; k >= 0; --k) {
    const struct Kept own = solution->later[kBand - 1];
    x[k] = sum_of(own.value, own.error);
    solution->largest = raised_to(solution->largest, x[k]);
    solution->largest_error = raised_to(solution->largest_error, own.error);
    solution->probe =
        probed_value(solution->probe, value_of(narrowed(real_part(x[k])), narrowed(imaginary_part(x[k]))));
    substitute(&pivots[k], solution->later);
  }
  write_part(sweep->source, part * kPartRows, x, writes);
}

/// Solves the systems in these lanes once. Returns kPivoted, or the reason for failing.
WARPDICE_FORMULA Code solve_once(const struct Sweep* sweep, bool may_pivot, Mask lanes, bool writes) {
  struct Solution solution;
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kWidth; ++k) {
    solution.later[k] = kept(integer(0));
  }
  solution.largest = solution.largest_error = solution.probe = real(0);
  struct Trouble trouble = {in_every_lane(false), in_every_lane(false)};

  const uint64_t parts = (sweep->rows + kBand + kPartRows - 1) / kPartRows;
  for (uint64_t end = parts; end > 0;) {
    const uint64_t segment = (end - 1) / sweep->segment_parts;
    // The first pass covers the whole system, and leaves the checkpoints of the last segment.
    go_down(sweep, end == parts ? 0 : segment, end, may_pivot, lanes, &trouble);
    lanes = without(lanes, trouble);
    if (!in_any_lane(lanes)) {
      break;
    }
    for (const uint64_t first = segment * sweep->segment_parts; end > first; --end) {
      const uint64_t in_segment = end - 1 - first;
      struct Pivot again[kPartRows];
      if (!kKeepsPivots) {
        struct Carried carried = restored(sweep, in_segment);
        struct Trouble known = trouble;
        eliminate_part(sweep, end - 1, may_pivot, &carried, again, &known);
      }
      go_up(sweep, end - 1, kKeepsPivots ? sweep->pivots + in_segment * kPartRows : again,
            lanes && in_every_lane(writes), &solution);
    }
  }
  // Without pivoting, a zero pivot does not show that the matrix is singular.
  return !lanes                                                           ? code(may_pivot ? kSingular : kUntrusted)
         : is_beyond_correction(solution.largest_error, solution.largest) ? code(kIllConditioned)
         : solution.probe != real(0)                                      ? code(kNotFinite)
                                                                          : code(kPivoted);
}

/// Returns the status. Columns that differ hugely in size can mislead the choice of pivots in a wider band, so a system
/// that fails gets a second try without them. Its first try must therefore leave rhs intact.
WARPDICE_FORMULA Code solve(const struct Sweep* sweep, bool may_pivot) {
  enum { kFirstTry, kWriting, kSecondTry };
  const bool has_second_try = kBand > 1 && may_pivot;
  const bool writes_at_once = !has_second_try || !sweep->is_in_place;
  Code status = code(kPivoted);
  for (uint32_t turn = kFirstTry; turn <= (has_second_try ? kSecondTry : kFirstTry); ++turn) {
    const Mask lanes = turn == kSecondTry ? status != code(kPivoted) : status == code(kPivoted);
    if (in_any_lane(lanes) && !(turn == kWriting && writes_at_once)) {
      const Code outcome =
          solve_once(sweep, may_pivot && turn != kSecondTry, lanes, writes_at_once || turn != kFirstTry);
      status = lanes && (outcome == code(kPivoted) || in_every_lane(turn == kFirstTry)) ? outcome : status;
    }
  }
  return status == code(kPivoted) ? code(may_pivot ? kPivoted : kSolved) : status;
}
