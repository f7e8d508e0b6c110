// Elimination with partial pivoting, as a sweep. It rounds as LAPACK's gtsv does, so the same systems are singular.

/// The row that has not been a pivot yet.
struct Carried {
  Real diag, upper, rhs;
};

/// Swaps fill a second diagonal above the main one.
struct Pivot {
  Real own, next, after_next, rhs;
};

WARPDICE_FORMULA struct Carried before_first_row(void) {
  const struct Carried carried = {1, 0, 0};
  return carried;
}

/// Takes in a row, and gives the equation that solves for the unknown before it.
WARPDICE_FORMULA struct Pivot advance(struct Carried* carried, struct Row row) {
  const struct Pivot older = {carried->diag, carried->upper, 0, carried->rhs};
  const struct Pivot newer = {row.lower, row.diag, row.upper, row.rhs};
  const bool swaps = magnitude(newer.own) > magnitude(older.own);
  const struct Pivot pivot = swaps ? newer : older;
  const struct Pivot other = swaps ? older : newer;
  const Real factor = other.own / pivot.own;
  carried->diag = other.next - factor * pivot.next;
  carried->upper = other.after_next - factor * pivot.after_next;
  carried->rhs = other.rhs - factor * pivot.rhs;
  return pivot;
}

WARPDICE_FORMULA Real substituted(struct Pivot pivot, Real next, Real after_next) {
  return (pivot.rhs - pivot.next * next - pivot.after_next * after_next) / pivot.own;
}

WARPDICE_FORMULA uint32_t pivot_status(struct Pivot pivot) {
  return pivot.own == 0 ? kSingular : probed(0, pivot.own) == 0 ? kPivoted : kNotFinite;
}
