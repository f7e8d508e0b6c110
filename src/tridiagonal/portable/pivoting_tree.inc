// Scaled partial pivoting with the columns in the order of a tree, for periodic systems and for long ones on a GPU.
// After Wright, "Stable parallel elimination for boundary value ODEs" (1994).
//
// A run of rows is reduced to two equations in the unknowns on either side of its two ends. Two runs join by
// eliminating the pair between them from their four equations. Entries grow at most fourfold for each level.

enum { kSuccess = kPivoted };

struct Edge {
  Real before, after;
};

struct Equation {
  /// On before and after at the left end, and then at the right.
  Real at[4];
  Real rhs;
  /// A bound on the rounding errors in `at`, in epsilons.
  Real doubt;
};

struct Run {
  struct Equation equation[2];
  uint32_t status;
};

/// An equation during a join.
struct Wide {
  /// On after and before, in the order that they are eliminated.
  Real middle[2];
  struct Equation ends;
};

/// The two pivots of a join, each divided by its leading entry.
struct Link {
  Real at[2][4], rhs[2], first_on_second;
};

struct PartLinks {
  struct Link of_pair[kPartRows / 2 - 1];
};

WARPDICE_FORMULA Real larger(Real a, Real b) { return a > b ? a : b; }

/// Exactly, so that its largest entry is from 1 to 2. Rows of any sizes then have an equal say in the pivots.
WARPDICE_FORMULA struct Row scaled(struct Row row) {
  const Real scale =
      1 / power_of_two_within(larger(larger(magnitude(row.lower), magnitude(row.diag)), magnitude(row.upper)));
  const struct Row result = {row.lower * scale, row.diag * scale, row.upper * scale, row.rhs * scale};
  return result;
}

/// A lone row has one unknown at both its ends, and a second equation that says so.
WARPDICE_FORMULA struct Run run_of_pair(struct Row given_first, struct Row given_second, bool has_second) {
  const bool is_finite = probed_row(probed_row(0, given_first), has_second ? given_second : given_first) == 0;
  const uint32_t status = is_finite ? kPivoted : kNotFinite;
  const struct Row first = scaled(given_first);
  const struct Row second = scaled(given_second);
  const struct Run pair = {{{{first.lower, first.diag, first.upper, 0}, first.rhs, 1},
                            {{0, second.lower, second.diag, second.upper}, second.rhs, 1}},
                           status};
  const struct Run lone = {{{{first.lower, first.diag, 0, first.upper}, first.rhs, 1}, {{0, 2, -2, 0}, 0, 0}}, status};
  return has_second ? pair : lone;
}

/// Makes the largest of equations `column` to `count` the pivot, and takes it from the others. Returns whether it
/// stands clear of its rounding errors.
WARPDICE_FORMULA bool eliminate(struct Wide* wide, uint32_t count, uint32_t column) {
  struct Wide pivot = wide[column];
  WARPDICE_UNROLL
  for (uint32_t k = column + 1; k < count; ++k) {
    const struct Wide rival = wide[k];
    const bool wins = magnitude(rival.middle[column]) > magnitude(pivot.middle[column]);
    wide[k] = wins ? pivot : rival;
    pivot = wins ? rival : pivot;
  }
  const Real reciprocal = 1 / pivot.middle[column];
  wide[column].middle[1] = pivot.middle[1] * reciprocal;
  wide[column].ends.rhs = pivot.ends.rhs * reciprocal;
  WARPDICE_UNROLL
  for (uint32_t j = 0; j < 4; ++j) {
    wide[column].ends.at[j] = unless_negligible(pivot.ends.at[j] * reciprocal);
  }
  const Real doubt = pivot.ends.doubt * magnitude(reciprocal);

  WARPDICE_UNROLL
  for (uint32_t k = column + 1; k < count; ++k) {
    const Real factor = -wide[k].middle[column];
    wide[k].middle[1] = fused(factor, wide[column].middle[1], wide[k].middle[1]);
    wide[k].ends.rhs = fused(factor, wide[column].ends.rhs, wide[k].ends.rhs);
    wide[k].ends.doubt = fused(magnitude(factor), doubt, wide[k].ends.doubt);
    WARPDICE_UNROLL
    for (uint32_t j = 0; j < 4; ++j) {
      wide[k].ends.at[j] = fused(factor, wide[column].ends.at[j], wide[k].ends.at[j]);
    }
  }
  return probed(0, unless_lost(doubt)) == 0;
}

WARPDICE_FORMULA Real run_doubt(struct Run run) { return larger(run.equation[0].doubt, run.equation[1].doubt); }

WARPDICE_FORMULA struct Run joined(struct Run left, struct Run right, struct Link* link) {
  struct Wide wide[4];
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < 2; ++k) {
    const struct Equation a = left.equation[k];
    const struct Equation b = right.equation[k];
    const struct Wide from_left = {{a.at[3], a.at[2]}, {{a.at[0], a.at[1], 0, 0}, a.rhs, a.doubt}};
    const struct Wide from_right = {{b.at[1], b.at[0]}, {{0, 0, b.at[2], b.at[3]}, b.rhs, b.doubt}};
    wide[k] = from_left;
    wide[k + 2] = from_right;
  }
  const bool first_is_clear = eliminate(wide, 4, 0);
  const bool second_is_clear = eliminate(wide, 4, 1);

  struct Run run;
  // Errors add up row by row at worst, although their bound might triple.
  const Real worst_doubt = run_doubt(left) + run_doubt(right);
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < 2; ++k) {
    WARPDICE_UNROLL
    for (uint32_t j = 0; j < 4; ++j) {
      link->at[k][j] = wide[k].ends.at[j];
    }
    link->rhs[k] = wide[k].ends.rhs;
    run.equation[k] = wide[k + 2].ends;
    run.equation[k].doubt = run.equation[k].doubt < worst_doubt ? run.equation[k].doubt : worst_doubt;
  }
  link->first_on_second = wide[0].middle[1];
  run.status = worse(worse(left.status, right.status), first_is_clear && second_is_clear ? kPivoted : kUntrusted);
  return run;
}

WARPDICE_FORMULA Real less_ends(Real rhs, const Real* at, struct Edge left, struct Edge right) {
  return fused(-at[3], right.after,
               fused(-at[2], right.before, fused(-at[1], left.after, fused(-at[0], left.before, rhs))));
}

WARPDICE_FORMULA struct Edge between(struct Link link, struct Edge left, struct Edge right) {
  const Real before = less_ends(link.rhs[1], link.at[1], left, right);
  const struct Edge edge = {before,
                            fused(-link.first_on_second, before, less_ends(link.rhs[0], link.at[0], left, right))};
  return edge;
}

/// Solves a whole system's run as a ring; an open one has zeros where the ring closes. Returns the status.
/// An open system with a doubtful pivot is left to the sweep, which decides as LAPACK does.
WARPDICE_FORMULA uint32_t closed(struct Run run, bool periodic, struct Edge* edge) {
  struct Wide wide[2];
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < 2; ++k) {
    const struct Equation ends = run.equation[k];
    const struct Wide ring = {{ends.at[1] + ends.at[3], ends.at[0] + ends.at[2]}, {{0, 0, 0, 0}, ends.rhs, ends.doubt}};
    wide[k] = ring;
  }
  const bool first_is_clear = eliminate(wide, 2, 0);
  const bool second_is_clear = eliminate(wide, 2, 1);
  edge->before = wide[1].ends.rhs;
  edge->after = fused(-wide[0].middle[1], edge->before, wide[0].ends.rhs);
  const uint32_t status = worse(run.status, first_is_clear && second_is_clear ? kPivoted : kUntrusted);
  return status == kUntrusted && periodic ? (uint32_t)kSingular : status;
}

WARPDICE_FORMULA struct Run run_of_part(const struct Part* part, uint32_t rows, struct PartLinks* links) {
  struct Run run = run_of_pair(row_of(part, 0), row_of(part, 1), rows > 1);
  WARPDICE_UNROLL
  for (uint32_t k = 2; k < kPartRows; k += 2) {
    if (k < rows) {
      run = joined(run, run_of_pair(row_of(part, k), row_of(part, k + 1), k + 1 < rows), &links->of_pair[k / 2 - 1]);
    }
  }
  return run;
}

WARPDICE_FORMULA void unknowns_of_part(const struct PartLinks* links, uint32_t rows, struct Edge left,
                                       struct Edge right, Real* x) {
  WARPDICE_UNROLL
  for (uint32_t k = kPartRows - 2; k > 0; k -= 2) {
    x[k + 1] = right.before;
    if (k < rows) {
      right = between(links->of_pair[k / 2 - 1], left, right);
    }
    x[k] = right.after;
  }
  x[1] = right.before;
  x[0] = left.after;
}
