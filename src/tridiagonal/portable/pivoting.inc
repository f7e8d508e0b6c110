// Gaussian elimination on a band matrix, with scaled partial pivoting, in compensated arithmetic.
//
// An open system has kBand = 1. A ring has kBand = 2: taken in the order 0, n-1, 1, n-2 and so on, its rows and
// unknowns form a pentadiagonal matrix with no corners. A position is a place in that order.

enum { kWidth = 2 * kBand };

/// An equation in kWidth + 1 consecutive unknowns.
struct BandRow {
  struct Number at[kWidth + 1], rhs;
};

/// The equations that have not been pivots yet. Their last entries are 0.
struct Carried {
  struct BandRow row[kBand];
};

/// An eliminated row, which gives its unknown as rhs - sum(next[k] * the unknown k + 1 positions later).
struct Pivot {
  struct Number next[kWidth], rhs;
};

/// The row at a position. A position past the last gives a row past the last.
WARPDICE_FORMULA uint64_t row_at(uint64_t position, uint64_t rows) {
  return kBand == 1 || position >= rows ? position : position % 2 == 0 ? position / 2 : rows - 1 - position / 2;
}

/// Lays a row out over the unknowns from position - kBand to position + kBand.
WARPDICE_FORMULA struct BandRow band_row(struct Row given, uint64_t position, uint64_t rows) {
  const struct Row row = scaled(given);
  const struct Number diag = {row.diag, 0, input_error(row)};
  const bool is_reversed = kBand == 2 && position % 2 == 1;
  const Real earlier = is_reversed ? row.upper : row.lower;
  const Real later = is_reversed ? row.lower : row.upper;
  // The first two positions of a ring are each other's neighbours, and so are the last two.
  const uint32_t of_earlier = kBand == 1 || position >= 2 ? 0 : position == 1 ? 1 : rows == 1 ? 2 : 3;
  const bool is_inside = kBand == 1 || position + 2 < rows || position >= rows;
  const uint32_t of_later = is_inside ? (uint32_t)kWidth : position + 2 == rows ? 3 : rows == 1 ? 2 : 1;

  struct BandRow band;
  WARPDICE_UNROLL
  for (uint32_t k = 0; k <= kWidth; ++k) {
    band.at[k] = k == kBand ? diag : exact(k == of_earlier ? earlier : k == of_later ? later : 0);
    // In a ring of one or two rows, both neighbours are the same unknown.
    if (of_earlier == of_later && k == of_later && position < rows) {
      band.at[k] = plus(k == kBand ? plus(diag, earlier) : band.at[k], later);
    }
  }
  band.rhs = exact(row.rhs);
  return band;
}

/// Equations that say that the unknowns before the first are 0.
WARPDICE_FORMULA struct Carried before_first_row(void) {
  struct Carried carried;
  WARPDICE_UNROLL
  for (uint32_t i = 0; i < kBand; ++i) {
    WARPDICE_UNROLL
    for (uint32_t k = 0; k <= kWidth; ++k) {
      carried.row[i].at[k] = exact(k == i ? 1 : 0);
    }
    carried.row[i].rhs = exact(0);
  }
  return carried;
}

WARPDICE_FORMULA Real largest_entry(const struct BandRow* row) {
  Real largest = row->at[0].value;
  WARPDICE_UNROLL
  for (uint32_t k = 1; k <= kWidth; ++k) {
    largest = larger_size(largest, row->at[k].value);
  }
  return largest;
}

/// Moves the best pivot to the front: the leading entry that is largest beside the rest of its row. For an open system
/// this swaps only where Thomas's step would be unstable, so a dominant matrix keeps its order however it is scaled.
WARPDICE_FORMULA void choose_pivot(struct BandRow* rows, bool may_pivot) {
  WARPDICE_UNROLL
  for (uint32_t i = 1; i <= kBand; ++i) {
    const struct BandRow best = rows[0];
    const struct BandRow rival = rows[i];
    const bool wins =
        magnitude(rival.at[0].value) * largest_entry(&best) > magnitude(best.at[0].value) * largest_entry(&rival);
    rows[0] = wins && may_pivot ? rival : best;
    rows[i] = wins && may_pivot ? best : rival;
  }
}

/// Whether the first row, as the pivot, would take more from another's diagonal than that row holds.
WARPDICE_FORMULA bool needs_pivoting(const struct BandRow* rows) {
  bool needs = false;
  WARPDICE_UNROLL
  for (uint32_t i = 1; i <= kBand; ++i) {
    needs = needs || magnitude(rows[i].at[0].value * rows[0].at[i].value) >
                         magnitude(rows[0].at[0].value) * largest_entry(&rows[i]);
  }
  return needs;
}

/// A pivot that is no larger than its own rounding error counts as zero.
WARPDICE_FORMULA bool is_zero(struct Number pivot) {
  const Real corrected = pivot.value + pivot.error;
  return magnitude(pivot.value) <= 2 * magnitude(pivot.error) || is_input_noise(corrected, magnitude(pivot.drift));
}

/// The coupling between the two halves of a ring fades, and a CPU is very slow on the subnormals that it would reach.
WARPDICE_FORMULA struct Number unless_vanishing(struct Number ratio) {
  const Real fourth = kEpsilon * kEpsilon * kEpsilon * kEpsilon;
  return kBand == 2 && magnitude(ratio.value) + magnitude(ratio.error) < fourth * fourth ? exact(0) : ratio;
}

/// Takes in a row, and eliminates the first unknown in it. Returns kPivoted, or why elimination cannot go on.
WARPDICE_FORMULA uint32_t advance(struct Carried* carried, struct BandRow incoming, bool may_pivot,
                                  struct Pivot* pivot) {
  struct BandRow rows[kBand + 1];
  WARPDICE_UNROLL
  for (uint32_t i = 0; i < kBand; ++i) {
    rows[i] = carried->row[i];
  }
  rows[kBand] = incoming;
  choose_pivot(rows, may_pivot);

  const struct Divisor divisor = divisor_of(rows[0].at[0]);
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kWidth; ++k) {
    pivot->next[k] = unless_vanishing(quotient(rows[0].at[k + 1], divisor));
  }
  pivot->rhs = quotient(rows[0].rhs, divisor);
  WARPDICE_UNROLL
  for (uint32_t i = 0; i < kBand; ++i) {
    WARPDICE_UNROLL
    for (uint32_t k = 0; k < kWidth; ++k) {
      carried->row[i].at[k] = minus_product(rows[i + 1].at[k + 1], rows[i + 1].at[0], pivot->next[k]);
    }
    carried->row[i].at[kWidth] = exact(0);
    carried->row[i].rhs = minus_product(rows[i + 1].rhs, rows[i + 1].at[0], pivot->rhs);
  }
  return is_zero(rows[0].at[0]) ? kSingular : !may_pivot && needs_pivoting(rows) ? kUntrusted : kPivoted;
}

/// `later` holds the kWidth unknowns after the pivot's. This moves them on by one, and puts the pivot's in front.
WARPDICE_FORMULA void substitute(const struct Pivot* pivot, struct Number* later) {
  struct Number x = pivot->rhs;
  WARPDICE_UNROLL
  for (int k = kWidth - 1; k >= 0; --k) {
    x = minus_product(x, pivot->next[k], later[k]);
  }
  WARPDICE_UNROLL
  for (uint32_t k = kWidth - 1; k > 0; --k) {
    later[k] = later[k - 1];
  }
  later[0] = x;
}
