// Thomas's algorithm (1949): elimination without pivoting, as a sweep.

/// An eliminated row, which reads x + upper * next = rhs.
struct Pivot {
  Value upper, rhs;
};

/// What elimination carries from one row to the next.
struct Carried {
  struct Pivot row;
  /// A bound on the rounding errors that have reached this row, in epsilons of the largest unknown. It is NaN once the
  /// system is declined.
  Real error;
  /// How much back substitution amplifies an error in this row's unknown, summed over the rows above.
  Real gain;
};

WARPDICE_FORMULA struct Carried before_first_row(void) {
  const struct Carried carried = {{of_real(real(0)), of_real(real(0))}, real(0), real(0)};
  return carried;
}

/// The half of a step that needs no right-hand side. Returns the inverse of the pivot.
/// The step is backward stable if it takes no more from the diagonal than the row holds (Higham 1990).
WARPDICE_FORMULA Value factor_row(struct Carried* carried, struct Row given) {
  const struct Row row = prepared(given);
  const Real lower = modulus(row.lower);
  const Real upper = modulus(carried->row.upper);
  const Real row_size = lower + size_of(row.diag);
  const Value reciprocal = inverse(minus_times(row.diag, row.lower, carried->row.upper));
  const Real error = fused(lower, carried->error, row_size) * modulus(reciprocal);
  carried->gain = fused(upper, carried->gain, real(1));
  carried->error = unless_over(unless_over(error, error * carried->gain, max_error()), lower * upper, row_size);
  carried->row.upper = times(row.upper, reciprocal);
  return scaled_by(reciprocal, row_scale(given));
}

WARPDICE_FORMULA Value eliminated_rhs(Value before, Value lower, Value rhs, Value reciprocal) {
  return times(minus_times(rhs, lower, before), reciprocal);
}

WARPDICE_FORMULA void advance(struct Carried* carried, struct Row row) {
  const Value reciprocal = factor_row(carried, row);
  carried->row.rhs = eliminated_rhs(carried->row.rhs, row.lower, row.rhs, reciprocal);
}

WARPDICE_FORMULA Value substituted(struct Pivot pivot, Value next) { return minus_times(pivot.rhs, pivot.upper, next); }

/// 0 if all rows so far are accepted.
WARPDICE_FORMULA Real carried_probe(struct Carried carried) {
  return probed_value(probed(real(0), carried.error), carried.row.rhs);
}
