// The arithmetic and the checks of the compensated scan, for long systems on a GPU that the plain trees decline.
//
// It measures its errors and corrects them, as the compensated sweep does. That covers ill-conditioned systems, and
// also the growth that a lack of pivoting causes in most indefinite ones.

enum { kColumns = 1, kChecksUnknowns = 1 };

typedef struct Number Entry;
typedef struct Divisor Inverse;

WARPDICE_FORMULA Entry entry_of(int value) { return integer(value); }
WARPDICE_FORMULA Entry less_product(Entry a, Entry b, Entry c) { return minus_product(a, b, c); }
WARPDICE_FORMULA Inverse inverse_of(Entry pivot) { return divisor_of(pivot); }
WARPDICE_FORMULA Entry divided(Entry a, Inverse pivot) { return quotient(a, pivot); }
WARPDICE_FORMULA Entry faded_entry(Entry a) { return a; }
WARPDICE_FORMULA Real entry_size(Entry a) { return size_of(a.value); }
WARPDICE_FORMULA Value unknown_of(Entry x) { return corrected(x); }
WARPDICE_FORMULA Real with_unknown(Real largest, Entry x) { return raised_to(largest, corrected(x)); }

struct Incoming {
  Entry at[kDiagonals], side[kColumns];
  Real probe;
};

WARPDICE_FORMULA struct Incoming incoming(struct Entries given, Real random_side) {
  (void)random_side;
  const struct Entries row = scaled(given);
  struct Incoming result;
  WARPDICE_UNROLL
  for (uint32_t d = 0; d < kDiagonals; ++d) {
    result.at[d] = exact(row.at[d]);
  }
  result.at[kReach].drift = input_error(row);
  result.side[0] = exact(row.rhs);
  result.probe = probed_row(0, row);
  return result;
}

/// Growth enters the backward error twice, since it also enlarges the rounding errors of the correction.
WARPDICE_FORMULA Real checked_step(Real probe, Entry pivot, Real growth) {
  return is_zero(pivot) ? not_a_number() : unless_over(probe, growth * growth * kEpsilon, real(16));
}

struct Checks {
  Real largest, largest_error;
};

WARPDICE_FORMULA struct Checks checks_from(Real largest) {
  const struct Checks checks = {largest, 0};
  return checks;
}

WARPDICE_FORMULA void check_unknown(struct Checks* checks, const Entry* columns) {
  checks->largest = with_unknown(checks->largest, columns[0]);
  checks->largest_error = raised_to(checks->largest_error, columns[0].error);
}

WARPDICE_FORMULA bool pass(struct Checks checks) { return !is_beyond_correction(checks.largest_error, checks.largest); }
