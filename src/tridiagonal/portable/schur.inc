// The scan in its Schur form: a run of rows is reduced to the two equations that couple its ends, and two runs join by
// eliminating the unknown between them. That is associative, so any tree of joins will do.
//
// `left` is the unknown just before a run, and `right` the run's own last.

enum { kSuccess = kSolved };

struct Edge {
  Real before;
};

/// An unknown as offset + left * x_left + right * x_right.
struct Link {
  Real offset, left, right;
};

struct Run {
  /// The run's first unknown.
  struct Link first;
  /// Its last row, with `lower` on x_left.
  struct Row last;
  /// Bounds on the rounding errors of those two equations, in epsilons of the largest unknown. They are NaN once the
  /// system is declined.
  Real first_error, last_error;
};

struct PartLinks {
  struct Link of_row[kPartRows - 1];
};

/// The bounds are kept four times too large. They then overflow before a pivot is too large for quick_reciprocal.
WARPDICE_FORMULA Real row_error(struct Row row) { return real(4) * (magnitude(row.lower) + magnitude(row.diag)); }
WARPDICE_FORMULA Real unless_inaccurate(Real error) { return unless_over(error, error, real(4) * max_error()); }

WARPDICE_FORMULA struct Run run_of_row(struct Row row) {
  const struct Run run = {{real(0), real(0), real(1)}, row, real(0), row_error(row)};
  return run;
}

/// Errors cannot grow on the way down the tree while each unknown is no more than an average of its ends. Diagonal
/// dominance ensures that.
WARPDICE_FORMULA Real unless_growing(Real error, struct Link link) {
  return unless_over(error, magnitude(link.left) + magnitude(link.right), real(1.0625F));
}

/// Eliminates the run's last unknown. `middle` is its equation, with `upper` on the last unknown of the row `last`.
WARPDICE_FORMULA struct Run across(struct Run run, struct Row middle, Real middle_error, struct Row last,
                                   Real last_error, struct Link* link) {
  const Real reciprocal = quick_reciprocal(middle.diag);
  link->offset = middle.rhs * reciprocal;
  link->left = unless_negligible(-middle.lower * reciprocal);
  link->right = -middle.upper * reciprocal;

  const struct Link first = {fused(run.first.right, link->offset, run.first.offset),
                             fused(run.first.right, link->left, run.first.left),
                             unless_negligible(run.first.right * link->right)};
  const struct Row row = {last.lower * link->left, fused(last.lower, link->right, last.diag), last.upper,
                          fused(-last.lower, link->offset, last.rhs)};
  const Real error =
      unless_growing(unless_growing(unless_inaccurate(middle_error * magnitude(reciprocal)), *link), first);
  const struct Run whole = {first, row, fused(magnitude(run.first.right), error, run.first_error),
                            fused(magnitude(last.lower), error, last_error)};
  return whole;
}

WARPDICE_FORMULA struct Run extended(struct Run run, struct Row row, struct Link* link) {
  return across(run, run.last, run.last_error, row, row_error(row), link);
}

WARPDICE_FORMULA struct Run joined(struct Run left, struct Run right, struct Link* link) {
  const Real coupling = left.last.upper;
  const struct Row middle = {left.last.lower, fused(coupling, right.first.left, left.last.diag),
                             coupling * right.first.right, fused(-coupling, right.first.offset, left.last.rhs)};
  const Real middle_error = fused(magnitude(coupling), right.first_error, left.last_error);
  return across(left, middle, middle_error, right.last, right.last_error, link);
}

WARPDICE_FORMULA struct Edge between(struct Link link, struct Edge left, struct Edge right) {
  const struct Edge edge = {fused(link.right, right.before, fused(link.left, left.before, link.offset))};
  return edge;
}

/// Solves a whole system's run as a ring; an open one has zeros where the ring closes. Returns the status.
WARPDICE_FORMULA uint32_t closed(struct Run run, struct Edge* edge) {
  const Real coupling = run.last.upper;
  const Real pivot = fused(coupling, run.first.left + run.first.right, run.last.lower + run.last.diag);
  const Real error = fused(magnitude(coupling), run.first_error + 4, run.last_error) / magnitude(pivot);
  edge->before = fused(-coupling, run.first.offset, run.last.rhs) / pivot;
  return probed(probed(0, unless_inaccurate(error + run.first_error)), edge->before) == 0 ? kSolved : kUntrusted;
}

WARPDICE_FORMULA struct Run run_of_part(const struct Part* part, uint32_t rows, struct PartLinks* links) {
  struct Run run = run_of_row(row_of(part, 0));
  WARPDICE_UNROLL
  for (uint32_t k = 1; k < kPartRows; ++k) {
    if (k >= rows) {
      break;
    }
    run = extended(run, row_of(part, k), &links->of_row[k - 1]);
  }
  return run;
}

WARPDICE_FORMULA void unknowns_of_part(const struct PartLinks* links, uint32_t rows, struct Edge left,
                                       struct Edge right, Real* x) {
  x[kPartRows - 1] = right.before;
  WARPDICE_UNROLL
  for (uint32_t k = kPartRows - 1; k > 0; --k) {
    if (k < rows) {
      right = between(links->of_row[k - 1], left, right);
    }
    x[k - 1] = right.before;
  }
}
