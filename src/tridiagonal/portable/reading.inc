// How one thread reads and writes the arrays.

enum { kComponents = kIsComplex ? 2 : 1 };

/// Steps through an array.
struct Cursor {
  const WARPDICE_GLOBAL Component* at;
  uint64_t step;
};

WARPDICE_FORMULA bool has_real_entries(const struct Jobs* jobs) { return !kIsComplex || jobs->has_real_matrix != 0; }

/// A cursor on a row's entry in the diagonal d, where `at` is the row's element in the main diagonal. A transposed
/// matrix has that entry in the row of the entry's column.
WARPDICE_FORMULA struct Cursor on_diagonal(const struct Jobs* jobs, const struct Arrays* arrays, uint32_t d,
                                           uint64_t at, uint64_t step, bool is_real) {
  const uint64_t shift = jobs->transposed != 0 ? ((uint64_t)d - kReach) * jobs->matrix_row_stride : 0;
  const uint64_t unit = d != kReach && jobs->has_constant_off_diagonals != 0 ? 0 : is_real ? 1 : 2;
  const WARPDICE_GLOBAL Component* const array = (const WARPDICE_GLOBAL Component*)arrays->diagonal[d + 2 - kReach];
  const struct Cursor cursor = {array + (int64_t)((at + shift) * unit), step * unit};
  return cursor;
}

WARPDICE_FORMULA struct Cursor on_rhs(const struct Arrays* arrays, uint64_t at, uint64_t step) {
  const struct Cursor cursor = {(const WARPDICE_GLOBAL Component*)arrays->rhs + at * kComponents, step * kComponents};
  return cursor;
}

WARPDICE_FORMULA Value loaded(const WARPDICE_GLOBAL Component* from, bool is_real) {
  if (is_real) {
    return of_real(*from);
  }
  const Pair pair = *(const WARPDICE_GLOBAL Pair*)from;
  return value_of(pair.re, pair.im);
}

WARPDICE_FORMULA void store(WARPDICE_GLOBAL Component* to, Value x) {
  const Pair pair = {(Component)real_part(x), (Component)imaginary_part(x)};
  if (kIsComplex) {
    *(WARPDICE_GLOBAL Pair*)to = pair;
  } else {
    *to = pair.re;
  }
}

/// Reads an element if it is there, and steps to the next.
WARPDICE_FORMULA Value take(struct Cursor* cursor, bool is_real, bool is_there, Value otherwise) {
  const Value value = is_there ? loaded(cursor->at, is_real) : otherwise;
  cursor->at += (int64_t)cursor->step;
  return value;
}

WARPDICE_FORMULA void write_unknown(const struct Arrays* arrays, uint64_t at, Value x) {
  store((WARPDICE_GLOBAL Component*)arrays->x + at * kComponents, x);
}

/// What takes the cursor on a transposed ring's entry that lies outside the array to the other end, in rows.
WARPDICE_FORMULA uint64_t around_ring(const struct Jobs* jobs, uint32_t d) {
  return d < kReach ? jobs->rows : 0 - jobs->rows;
}

/// Reads one row. The unused entries of an open system read as 0, and a row past the last is blank.
WARPDICE_FORMULA struct Entries read_row(const struct Jobs* jobs, const struct Arrays* arrays, struct Place place,
                                         bool periodic, uint64_t number) {
  const bool exists = number < jobs->rows;
  const bool is_real = has_real_entries(jobs);
  struct Entries row = blank_row();
  WARPDICE_UNROLL
  for (uint32_t d = 0; d < kDiagonals; ++d) {
    const bool is_inside = number + d - kReach < jobs->rows;
    const uint64_t own = number + (periodic && !is_inside && jobs->transposed != 0 ? around_ring(jobs, d) : 0);
    struct Cursor cursor = on_diagonal(jobs, arrays, d, place.matrix + own * jobs->matrix_row_stride, 0, is_real);
    row.at[d] = take(&cursor, is_real, exists && (periodic || is_inside), row.at[d]);
  }
  struct Cursor side = on_rhs(arrays, place.side + number * jobs->side_row_stride, 0);
  row.rhs = take(&side, !kIsComplex, exists, row.rhs);
  return row;
}

/// Reads a part of an open system as read_row would, with cheaper addressing. `first` may be past the last row.
WARPDICE_FORMULA void read_open_rows(const struct Jobs* jobs, const struct Arrays* arrays, struct Place place,
                                     uint64_t first, struct Entries* rows) {
  const uint64_t all_left = first < jobs->rows ? jobs->rows - first : 0;
  const uint32_t left = all_left > kPartRows + kReach ? (uint32_t)kPartRows + kReach : (uint32_t)all_left;
  const bool is_real = has_real_entries(jobs);
  const struct Entries blank = blank_row();
  struct Cursor cursors[kDiagonals];
  WARPDICE_UNROLL
  for (uint32_t d = 0; d < kDiagonals; ++d) {
    cursors[d] =
        on_diagonal(jobs, arrays, d, place.matrix + first * jobs->matrix_row_stride, jobs->matrix_row_stride, is_real);
  }
  struct Cursor side = on_rhs(arrays, place.side + first * jobs->side_row_stride, jobs->side_row_stride);
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPartRows; ++k) {
    WARPDICE_UNROLL
    for (uint32_t d = 0; d < kDiagonals; ++d) {
      const bool is_there = d < kReach ? k < left && (k + d >= kReach || first > 0) : k + d - kReach < left;
      rows[k].at[d] = take(&cursors[d], is_real, is_there, blank.at[d]);
    }
    rows[k].rhs = take(&side, !kIsComplex, k < left, blank.rhs);
  }
}
