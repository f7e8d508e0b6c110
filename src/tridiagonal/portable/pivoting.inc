// Gaussian elimination on a band matrix, with scaled partial pivoting, in compensated arithmetic.
//
// Taken in the order 0, n-1, 1, n-2 and so on, a ring's rows and unknowns form a matrix with no corners and twice the
// bandwidth. A position is a place in that order, or in an open system a row's number.

enum { kBand = kIsRing ? 2 * kReach : kReach, kWidth = 2 * kBand };

/// An equation in kWidth + 1 consecutive unknowns.
struct BandRow {
  struct Number at[kWidth + 1], rhs;
};

/// The equations that have not been pivots yet. Their last entries are 0.
struct Carried {
  struct BandRow row[kBand];
};

/// A Number without its drift, which only the choice of a status needs.
struct Kept {
  Value value, error;
};

WARPDICE_FORMULA struct Kept kept(struct Number number) {
  const struct Kept result = {number.value, number.error};
  return result;
}

WARPDICE_FORMULA struct Number number_of(struct Kept given) {
  const struct Number number = {given.value, given.error, of_real(real(0))};
  return number;
}

/// An eliminated row, which gives its unknown as rhs - sum(next[k] * the unknown k + 1 positions later).
struct Pivot {
  struct Kept next[kWidth], rhs;
};

/// The lanes in which elimination has met trouble.
struct Trouble {
  Mask is_singular, needs_pivoting;
};

/// The row at a position. A position past the last gives a row past the last.
WARPDICE_FORMULA uint64_t row_at(uint64_t position, uint64_t rows) {
  return !kIsRing || position >= rows ? position : position % 2 == 0 ? position / 2 : rows - 1 - position / 2;
}

/// Where a ring's entry on the diagonal d goes in the equation at a position. The order turns back at both its ends.
WARPDICE_FORMULA uint32_t place_in_band(uint32_t d, uint64_t position, uint64_t rows) {
  const int64_t step = 2 * ((int64_t)d - kReach);
  int64_t column = (int64_t)position + (position % 2 == 0 ? step : -step);
  while (column < 0 || column >= (int64_t)rows) {
    column = (column < 0 ? -1 : 2 * (int64_t)rows - 1) - column;
  }
  return (uint32_t)(column - (int64_t)position + kBand);
}

/// Lays a row out over the unknowns from position - kBand to position + kBand.
WARPDICE_FORMULA struct BandRow band_row(struct Entries given, uint64_t position, uint64_t rows) {
  const struct Entries row = scaled(given);
  const bool is_reversed = kIsRing && position % 2 == 1;
  const bool turns = kIsRing && position < rows && (position < kBand || position + kBand >= rows);
  struct BandRow band;
  WARPDICE_UNROLL
  for (uint32_t k = 0; k <= kWidth; ++k) {
    const uint32_t d = kIsRing ? k / 2 : k;
    const bool is_empty = kIsRing && (k % 2 == 1 || (turns && k != kBand));
    band.at[k] = is_empty ? integer(0) : exact(is_reversed ? row.at[kDiagonals - 1 - d] : row.at[d]);
  }
  band.at[kBand].drift = input_error(row);
  band.rhs = exact(row.rhs);
  // In a small ring, several neighbours are the same unknown.
  for (uint32_t d = 0; turns && d < kDiagonals; d += d + 1 == kReach ? 2 : 1) {
    const uint32_t place = place_in_band(d, position, rows);
    Value entry = row.at[0];
    struct Number sum = band.at[0];
    WARPDICE_UNROLL
    for (uint32_t k = 1; k <= kWidth; ++k) {
      entry = k % 2 == 0 && k / 2 == d ? row.at[kIsRing ? k / 2 : k] : entry;
      sum = k == place ? band.at[k] : sum;
    }
    sum = plus(sum, exact(entry));
    WARPDICE_UNROLL
    for (uint32_t k = 0; k <= kWidth; ++k) {
      band.at[k] = k == place ? sum : band.at[k];
    }
  }
  return band;
}

/// Equations that say that the unknowns before the first are 0.
WARPDICE_FORMULA struct Carried before_first_row(void) {
  struct Carried carried;
  WARPDICE_UNROLL
  for (uint32_t i = 0; i < kBand; ++i) {
    WARPDICE_UNROLL
    for (uint32_t k = 0; k <= kWidth; ++k) {
      carried.row[i].at[k] = integer(k == i ? 1 : 0);
    }
    carried.row[i].rhs = integer(0);
  }
  return carried;
}

/// `count` leaves out the entries that are known to be 0.
WARPDICE_FORMULA Real largest_entry(const struct BandRow* row, uint32_t count) {
  Real largest = size_of(row->at[0].value);
  WARPDICE_UNROLL
  for (uint32_t k = 1; k <= kWidth; ++k) {
    largest = k < count ? larger_size(largest, size_of(row->at[k].value)) : largest;
  }
  return largest;
}

WARPDICE_FORMULA void swap_where(Mask swaps, struct Number* a, struct Number* b) {
  const struct Number first = *a;
  *a = chosen_number(swaps, *b, first);
  *b = chosen_number(swaps, first, *b);
}

/// Moves the best pivot to the front: the leading entry that is largest beside the rest of its row. For an open
/// tridiagonal system this swaps only where Thomas's step would be unstable, so a dominant matrix keeps its order
/// however it is scaled.
WARPDICE_FORMULA void choose_pivot(struct BandRow* rows, bool may_pivot) {
  WARPDICE_UNROLL
  for (uint32_t i = 1; i <= kBand; ++i) {
    const Mask wins = size_of(rows[i].at[0].value) * largest_entry(&rows[0], kWidth) >
                          size_of(rows[0].at[0].value) * largest_entry(&rows[i], i < kBand ? kWidth : kWidth + 1) &&
                      in_every_lane(may_pivot);
    WARPDICE_UNROLL
    for (uint32_t k = 0; k <= kWidth; ++k) {
      swap_where(wins, &rows[0].at[k], &rows[i].at[k]);
    }
    swap_where(wins, &rows[0].rhs, &rows[i].rhs);
  }
}

/// Whether the first row, as the pivot, would take more from another's diagonal than that row holds.
WARPDICE_FORMULA Mask needs_pivoting(const struct BandRow* rows) {
  Mask needs = in_every_lane(false);
  WARPDICE_UNROLL
  for (uint32_t i = 1; i <= kBand; ++i) {
    needs = needs || size_of(times(rows[i].at[0].value, rows[0].at[i].value)) >
                         size_of(rows[0].at[0].value) * largest_entry(&rows[i], kWidth + 1);
  }
  return needs;
}

/// The coupling between the two halves of a ring fades, and a CPU is very slow on the subnormals that it would reach.
WARPDICE_FORMULA struct Number unless_vanishing(struct Number ratio) {
  const Scalar fourth = kEpsilon * kEpsilon * kEpsilon * kEpsilon;
  const Mask vanishes = size_of(ratio.value) + size_of(ratio.error) < real(fourth * fourth);
  return kIsRing ? chosen_number(vanishes, integer(0), ratio) : ratio;
}

/// Takes in a row, and eliminates the first unknown in it.
WARPDICE_FORMULA void advance(struct Carried* carried, struct BandRow incoming, bool may_pivot, struct Pivot* pivot,
                              struct Trouble* trouble) {
  struct BandRow rows[kBand + 1];
  WARPDICE_UNROLL
  for (uint32_t i = 0; i < kBand; ++i) {
    rows[i] = carried->row[i];
    rows[i].at[kWidth] = integer(0);
  }
  rows[kBand] = incoming;
  choose_pivot(rows, may_pivot);
  trouble->is_singular = trouble->is_singular || is_zero(rows[0].at[0]);
  if (!may_pivot) {
    trouble->needs_pivoting = trouble->needs_pivoting || needs_pivoting(rows);
  }

  const struct Divisor divisor = divisor_of(rows[0].at[0]);
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kWidth; ++k) {
    const struct Number next = unless_vanishing(quotient(rows[0].at[k + 1], divisor));
    pivot->next[k] = kept(next);
    WARPDICE_UNROLL
    for (uint32_t i = 0; i < kBand; ++i) {
      carried->row[i].at[k] = minus_product(rows[i + 1].at[k + 1], rows[i + 1].at[0], next);
    }
  }
  const struct Number rhs = quotient(rows[0].rhs, divisor);
  pivot->rhs = kept(rhs);
  WARPDICE_UNROLL
  for (uint32_t i = 0; i < kBand; ++i) {
    carried->row[i].rhs = number_of(kept(minus_product(rows[i + 1].rhs, rows[i + 1].at[0], rhs)));
  }
}

/// `later` holds the kWidth unknowns after the pivot's. This moves them on by one, and puts the pivot's in front.
WARPDICE_FORMULA void substitute(const struct Pivot* pivot, struct Kept* later) {
  struct Number x = number_of(pivot->rhs);
  WARPDICE_UNROLL
  for (int k = kWidth - 1; k >= 0; --k) {
    x = minus_product(x, number_of(pivot->next[k]), number_of(later[k]));
  }
  WARPDICE_UNROLL
  for (uint32_t k = kWidth - 1; k > 0; --k) {
    later[k] = later[k - 1];
  }
  later[0] = kept(x);
}
