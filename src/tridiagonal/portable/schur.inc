// The tridiagonal scan in its Schur form: a run of rows is reduced to the two equations that couple its ends, and two
// runs join by eliminating the unknown between them. That is associative, so any tree of joins will do.
//
// `left` is the unknown just before a run, and `right` the run's own last.

/// The verdict comes on the way up the tree.
enum { kChecksUnknowns = 0 };

struct Edge {
  Side before;
};

/// An unknown as offset + left * x_left + right * x_right.
struct Link {
  Side offset;
  Value left, right;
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
WARPDICE_FORMULA Real row_error(struct Row row) { return real(4) * (size_of(row.lower) + size_of(row.diag)); }
WARPDICE_FORMULA Real unless_inaccurate(Real error) { return unless_over(error, error, real(4) * max_error()); }

WARPDICE_FORMULA struct Run run_of_row(struct Row given) {
  const struct Row row = prepared(given);
  const Value zero = of_real(real(0));
  const struct Run run = {{side_of(zero), zero, of_real(real(1))}, row, real(0), row_error(row)};
  return run;
}

/// Errors cannot grow on the way down the tree while each unknown is no more than an average of its ends. Diagonal
/// dominance ensures that.
WARPDICE_FORMULA Real unless_growing(Real error, struct Link link) {
  return unless_over(error, modulus(link.left) + modulus(link.right), real(1.0625F));
}

/// Eliminates the run's last unknown. `middle` is its equation, with `upper` on the last unknown of the row `last`.
WARPDICE_FORMULA struct Run across(struct Run run, struct Row middle, Real middle_error, struct Row last,
                                   Real last_error, struct Link* link) {
  const Value reciprocal = quick_inverse(middle.diag);
  link->offset = side_times(middle.rhs, reciprocal);
  link->left = faded(times(negated(middle.lower), reciprocal));
  link->right = times(negated(middle.upper), reciprocal);

  const struct Link first = {side_plus_times(run.first.offset, run.first.right, link->offset),
                             plus_times(run.first.left, run.first.right, link->left),
                             faded(times(run.first.right, link->right))};
  const struct Row row = {times(last.lower, link->left), plus_times(last.diag, last.lower, link->right), last.upper,
                          side_plus_times(last.rhs, negated(last.lower), link->offset)};
  const Real error =
      unless_growing(unless_growing(unless_inaccurate(middle_error * modulus(reciprocal)), *link), first);
  const struct Run whole = {first, row, fused(modulus(run.first.right), error, run.first_error),
                            fused(modulus(last.lower), error, last_error)};
  return whole;
}

WARPDICE_FORMULA struct Run extended(struct Run run, struct Row given, struct Link* link) {
  const struct Row row = prepared(given);
  return across(run, run.last, run.last_error, row, row_error(row), link);
}

WARPDICE_FORMULA struct Run joined(struct Run left, struct Run right, struct Link* link) {
  const Value coupling = left.last.upper;
  const struct Row middle = {left.last.lower, plus_times(left.last.diag, coupling, right.first.left),
                             times(coupling, right.first.right),
                             side_plus_times(left.last.rhs, negated(coupling), right.first.offset)};
  const Real middle_error = fused(modulus(coupling), right.first_error, left.last_error);
  return across(left, middle, middle_error, right.last, right.last_error, link);
}

WARPDICE_FORMULA struct Edge between(struct Link link, struct Edge left, struct Edge right) {
  const struct Edge edge = {
      side_plus_times(side_plus_times(link.offset, link.left, left.before), link.right, right.before)};
  return edge;
}

/// Solves a whole system's run as a ring; an open one has zeros where the ring closes. Returns a status for each side,
/// a byte each.
WARPDICE_FORMULA uint32_t closed(struct Run run, struct Edge* edge) {
  const Value coupling = run.last.upper;
  const Value reciprocal =
      inverse(plus_times(sum_of(run.last.lower, run.last.diag), coupling, sum_of(run.first.left, run.first.right)));
  const Real error = fused(modulus(coupling), run.first_error + 4, run.last_error) * modulus(reciprocal);
  edge->before = side_times(side_plus_times(run.last.rhs, negated(coupling), run.first.offset), reciprocal);
  const Real probe = probed(0, unless_inaccurate(error + run.first_error));
  uint32_t statuses = 0;
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kSides; ++k) {
    statuses |= (uint32_t)(probed_value(probe, values_in(&edge->before)[k]) == 0 ? kSolved : kUntrusted) << 8 * k;
  }
  return statuses;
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

/// Returns whether the unknowns pass the family's checks, of which this one has none.
WARPDICE_FORMULA bool unknowns_of_part(const struct PartLinks* links, uint32_t rows, struct Edge left,
                                       struct Edge right, Side* x) {
  x[kPartRows - 1] = right.before;
  WARPDICE_UNROLL
  for (uint32_t k = kPartRows - 1; k > 0; --k) {
    if (k < rows) {
      right = between(links->of_row[k - 1], left, right);
    }
    x[k - 1] = right.before;
  }
  return true;
}
