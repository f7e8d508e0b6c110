// The arithmetic and the checks of the pentadiagonal scan.
//
// In f32 it accepts only strictly dominant rows, whose margin bounds the condition number (Varah 1975).
//
// In f64 it also takes the positive definite matrices of fourth-order problems, with the checks of estimate.inc.

enum { kEstimates = sizeof(Scalar) == 8, kColumns = 1 + kEstimates, kChecksUnknowns = kEstimates };

typedef Value Entry;
typedef Value Inverse;

WARPDICE_FORMULA Entry entry_of(int value) { return of_real(real((Scalar)value)); }
WARPDICE_FORMULA Entry less_product(Entry a, Entry b, Entry c) { return minus_times(a, b, c); }
WARPDICE_FORMULA Inverse inverse_of(Entry pivot) { return quick_inverse(pivot); }
WARPDICE_FORMULA Entry divided(Entry a, Inverse pivot) { return times(a, pivot); }
WARPDICE_FORMULA Entry faded_entry(Entry a) { return faded(a); }
WARPDICE_FORMULA Real entry_size(Entry a) { return size_of(a); }
WARPDICE_FORMULA Value unknown_of(Entry x) { return x; }

/// These checks do not need the largest unknown.
WARPDICE_FORMULA Real with_unknown(Real largest, Entry x) {
  (void)x;
  return largest;
}

struct Incoming {
  Entry at[kDiagonals], side[kColumns];
  Real probe;
};

WARPDICE_FORMULA struct Incoming incoming(struct Entries given, Real random_side) {
  const struct Entries row = scaled(given);
  struct Incoming result;
  Real others = real(0);
  WARPDICE_UNROLL
  for (uint32_t d = 0; d < kDiagonals; ++d) {
    result.at[d] = row.at[d];
    others = d == kReach ? others : others + modulus(row.at[d]);
  }
  result.side[kColumns - 1] = of_real(random_side);
  result.side[0] = row.rhs;
  // An infinite pivot would otherwise leave no trace.
  result.probe = probed_value(real(0), row.at[kReach]);
  if (!kEstimates) {
    result.probe = unless_over(result.probe, others, modulus(row.at[kReach]) * real(1 - 0x1p-10F));
  }
  return result;
}

WARPDICE_FORMULA Real checked_step(Real probe, Entry pivot, Real growth) {
  return kEstimates ? unless_tiny(unless_grown(probe, growth), pivot) : probe;
}

struct Checks {
  /// It is NaN once an unknown for the random right-hand side is too large.
  Real probe;
};

WARPDICE_FORMULA struct Checks checks_from(Real largest) {
  (void)largest;
  const struct Checks checks = {real(0)};
  return checks;
}

WARPDICE_FORMULA void check_unknown(struct Checks* checks, const Entry* columns) {
  checks->probe = unless_ill_conditioned(checks->probe, columns[kColumns - 1]);
}

WARPDICE_FORMULA Mask pass(struct Checks checks) { return checks.probe == real(0) || in_every_lane(!kEstimates); }
