// Thomas's algorithm (1949): elimination without pivoting, as a sweep.

/// The last row so far, which now reads x + upper * next = rhs.
struct Carried {
  Real upper, rhs, doubt;
};

struct Pivot {
  struct Carried row;
};

WARPDICE_FORMULA struct Carried before_first_row(void) {
  const struct Carried carried = {real(0), real(0), real(0)};
  return carried;
}

/// The half of a step that needs no right-hand side. Returns the reciprocal of the pivot.
/// The step is backward stable if it takes no more from the diagonal than the row holds (Higham 1990).
WARPDICE_FORMULA Real factor_row(struct Carried* carried, struct Row row) {
  const Real taken = magnitude(row.lower * carried->upper);
  const Real reciprocal = real(1) / fused(-row.lower, carried->upper, row.diag);
  const Real doubt = fused(taken, carried->doubt, magnitude(row.diag)) * magnitude(reciprocal);
  carried->doubt = unless_over(unless_lost(doubt), taken, magnitude(row.lower) + magnitude(row.diag));
  carried->upper = row.upper * reciprocal;
  return reciprocal;
}

WARPDICE_FORMULA Real eliminated_rhs(Real before, Real lower, Real rhs, Real reciprocal) {
  return fused(-lower, before, rhs) * reciprocal;
}

/// Takes in a row, and gives the equation that solves for the unknown before it.
WARPDICE_FORMULA struct Pivot advance(struct Carried* carried, struct Row row) {
  const struct Pivot pivot = {*carried};
  const Real reciprocal = factor_row(carried, row);
  carried->rhs = eliminated_rhs(carried->rhs, row.lower, row.rhs, reciprocal);
  return pivot;
}

WARPDICE_FORMULA Real substituted(struct Pivot pivot, Real next, Real after_next) {
  (void)after_next;
  return fused(-pivot.row.upper, next, pivot.row.rhs);
}

/// 0 if the pivot will do.
WARPDICE_FORMULA Real pivot_probe(struct Pivot pivot) {
  return probed(probed(real(0), pivot.row.doubt), pivot.row.rhs);
}

WARPDICE_FORMULA uint32_t pivot_status(struct Pivot pivot) { return pivot_probe(pivot) == 0 ? kSolved : kUntrusted; }
