// Thomas's algorithm (1949): elimination without pivoting, as a sweep.

/// An eliminated row, which reads x + upper * next = rhs.
struct Pivot {
  Real upper, rhs;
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
  const struct Carried carried = {{real(0), real(0)}, real(0), real(0)};
  return carried;
}

/// The half of a step that needs no right-hand side. Returns the reciprocal of the pivot.
/// The step is backward stable if it takes no more from the diagonal than the row holds (Higham 1990).
WARPDICE_FORMULA Real factor_row(struct Carried* carried, struct Row row) {
  const Real lower = magnitude(row.lower);
  const Real upper = magnitude(carried->row.upper);
  const Real row_size = lower + magnitude(row.diag);
  const Real reciprocal = real(1) / fused(-row.lower, carried->row.upper, row.diag);
  const Real error = fused(lower, carried->error, row_size) * magnitude(reciprocal);
  carried->gain = fused(upper, carried->gain, real(1));
  carried->error = unless_over(unless_over(error, error * carried->gain, max_error()), lower * upper, row_size);
  carried->row.upper = row.upper * reciprocal;
  return reciprocal;
}

WARPDICE_FORMULA Real eliminated_rhs(Real before, Real lower, Real rhs, Real reciprocal) {
  return fused(-lower, before, rhs) * reciprocal;
}

WARPDICE_FORMULA void advance(struct Carried* carried, struct Row row) {
  const Real reciprocal = factor_row(carried, row);
  carried->row.rhs = eliminated_rhs(carried->row.rhs, row.lower, row.rhs, reciprocal);
}

WARPDICE_FORMULA Real substituted(struct Pivot pivot, Real next) { return fused(-pivot.upper, next, pivot.rhs); }

/// 0 if all rows so far are accepted.
WARPDICE_FORMULA Real carried_probe(struct Carried carried) {
  return probed(probed(real(0), carried.error), carried.row.rhs);
}
