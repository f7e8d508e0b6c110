// Scaled partial pivoting with the columns in the order of a tree, for rings and long systems on a GPU.
// After Wright, "Stable parallel elimination for boundary value ODEs" (1994).
//
// A run of rows is reduced to two equations in the unknowns on either side of its two ends. Two runs join by
// eliminating the pair between them from their four equations. Entries grow at most fourfold for each level.
//
// Pivots alone do not reveal every ill-conditioned matrix. So the tree also solves for a random right-hand side, and
// takes a random sum of that solution, whose size estimates the norm of the inverse (Kenney and Laub 1994).

/// The verdict comes on the way up the tree.
enum { kChecksUnknowns = 0 };

struct Edge {
  Value before, after;
};

struct Equation {
  /// On before and after at the left end, and then at the right.
  Value at[4];
  Value rhs, random_rhs;
  /// A bound on the rounding errors in `at`.
  Real error;
};

/// The random sum over a run's unknowns, as sum(at[k] * the unknown at end k) - offset.
struct RandomSum {
  Value at[4], offset;
};

struct Run {
  struct Equation equation[2];
  struct RandomSum sum;
  uint32_t status;
};

/// An equation during a join.
struct Wide {
  /// On after and before, in the order that they are eliminated.
  Value middle[2];
  struct Equation ends;
};

/// The two pivots of a join, each divided by its leading entry.
struct Link {
  Value at[2][4], rhs[2], first_on_second;
};

struct PartLinks {
  struct Link of_pair[kPartRows / 2 - 1];
};

/// A number from 0.5 to 1.5 in size and of either sign, from one byte of the hash.
WARPDICE_FORMULA Value random_weight(uint32_t hash, uint32_t byte) {
  const int bits = (int)(hash >> 8 * byte & 0xff);
  return of_real(real((Scalar)(bits < 128 ? bits - 192 : bits - 64)) * real(0x1p-7F));
}

/// A bound on a scaled row's errors, with a margin that leaves doubtful pivots to the compensated sweep.
WARPDICE_FORMULA Real row_error(struct Entries row) { return 2 * size_of(input_error(row)) + 256 * kEpsilon; }

/// The run of two rows, the first of which has the given number. A lone row has one unknown at both its ends, and a
/// second equation that says so.
WARPDICE_FORMULA struct Run run_of_pair(struct Entries given_first, struct Entries given_second, bool has_second,
                                        uint32_t number) {
  const bool is_finite = probed_row(probed_row(0, given_first), has_second ? given_second : given_first) == 0;
  const struct Entries first = scaled(given_first);
  const struct Entries second = scaled(given_second);
  const uint32_t hash = hashed(number);
  const Value zero = of_real(0);
  const struct Equation of_second = {
      {zero, second.at[0], second.at[1], second.at[2]}, second.rhs, random_weight(hash, 1), row_error(second)};
  const struct Equation of_lone = {{zero, of_real(2), of_real(-2), zero}, zero, zero, 0};
  struct Run run = {{{{first.at[0], first.at[1], has_second ? first.at[2] : zero, has_second ? zero : first.at[2]},
                      first.rhs,
                      random_weight(hash, 0),
                      row_error(first)},
                     of_lone},
                    {{zero, random_weight(hash, 2), has_second ? random_weight(hash, 3) : zero, zero}, zero},
                    is_finite ? (uint32_t)kSolved : (uint32_t)kNotFinite};
  if (has_second) {
    run.equation[1] = of_second;
  }
  return run;
}

/// Makes the largest of the equations from `column` up to `count` the pivot, and subtracts it from the others and from
/// the random sum, which is wide[count]. Returns whether the pivot stands well clear of its rounding errors.
WARPDICE_FORMULA bool eliminate(struct Wide* wide, uint32_t count, uint32_t column) {
  struct Wide pivot = wide[column];
  WARPDICE_UNROLL
  for (uint32_t k = column + 1; k < count; ++k) {
    const struct Wide rival = wide[k];
    const bool wins = size_of(rival.middle[column]) > size_of(pivot.middle[column]);
    wide[k] = wins ? pivot : rival;
    pivot = wins ? rival : pivot;
  }
  const Value reciprocal = inverse(pivot.middle[column]);
  wide[column].middle[1] = times(pivot.middle[1], reciprocal);
  wide[column].ends.rhs = times(pivot.ends.rhs, reciprocal);
  wide[column].ends.random_rhs = times(pivot.ends.random_rhs, reciprocal);
  WARPDICE_UNROLL
  for (uint32_t j = 0; j < 4; ++j) {
    wide[column].ends.at[j] = times(pivot.ends.at[j], reciprocal);
  }
  const Real error = pivot.ends.error * modulus(reciprocal);

  WARPDICE_UNROLL
  for (uint32_t k = column + 1; k <= count; ++k) {
    const Value factor = wide[k].middle[column];
    wide[k].middle[1] = minus_times(wide[k].middle[1], factor, wide[column].middle[1]);
    wide[k].ends.rhs = minus_times(wide[k].ends.rhs, factor, wide[column].ends.rhs);
    wide[k].ends.random_rhs = minus_times(wide[k].ends.random_rhs, factor, wide[column].ends.random_rhs);
    wide[k].ends.error = fused(modulus(factor), error, wide[k].ends.error);
    WARPDICE_UNROLL
    for (uint32_t j = 0; j < 4; ++j) {
      wide[k].ends.at[j] = minus_times(wide[k].ends.at[j], factor, wide[column].ends.at[j]);
    }
  }
  return probed(0, error) == 0 && !is_input_noise(size_of(pivot.middle[column]), pivot.ends.error);
}

WARPDICE_FORMULA Real run_error(struct Run run) { return larger_size(run.equation[0].error, run.equation[1].error); }

WARPDICE_FORMULA struct Run joined(struct Run left, struct Run right, struct Link* link) {
  const Value zero = of_real(0);
  struct Wide wide[5];
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < 2; ++k) {
    const struct Equation a = left.equation[k];
    const struct Equation b = right.equation[k];
    const struct Wide from_left = {{a.at[3], a.at[2]}, {{a.at[0], a.at[1], zero, zero}, a.rhs, a.random_rhs, a.error}};
    const struct Wide from_right = {{b.at[1], b.at[0]}, {{zero, zero, b.at[2], b.at[3]}, b.rhs, b.random_rhs, b.error}};
    wide[k] = from_left;
    wide[k + 2] = from_right;
  }
  const struct RandomSum a = left.sum;
  const struct RandomSum b = right.sum;
  const struct Wide sum = {{sum_of(a.at[3], b.at[1]), sum_of(a.at[2], b.at[0])},
                           {{a.at[0], a.at[1], b.at[2], b.at[3]}, zero, sum_of(a.offset, b.offset), 0}};
  wide[4] = sum;
  const bool first_is_clear = eliminate(wide, 4, 0);
  const bool second_is_clear = eliminate(wide, 4, 1);

  struct Run run;
  // Errors add up row by row at worst, although their bound might triple.
  const Real worst_error = run_error(left) + run_error(right);
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < 2; ++k) {
    WARPDICE_UNROLL
    for (uint32_t j = 0; j < 4; ++j) {
      link->at[k][j] = wide[k].ends.at[j];
    }
    link->rhs[k] = wide[k].ends.rhs;
    run.equation[k] = wide[k + 2].ends;
    run.equation[k].error = run.equation[k].error < worst_error ? run.equation[k].error : worst_error;
  }
  link->first_on_second = wide[0].middle[1];
  WARPDICE_UNROLL
  for (uint32_t j = 0; j < 4; ++j) {
    run.sum.at[j] = wide[4].ends.at[j];
  }
  run.sum.offset = wide[4].ends.random_rhs;
  run.status = worse(worse(left.status, right.status), first_is_clear && second_is_clear ? kSolved : kUntrusted);
  return run;
}

WARPDICE_FORMULA Value less_ends(Value rhs, const Value* at, struct Edge left, struct Edge right) {
  const Value less_left = minus_times(minus_times(rhs, at[0], left.before), at[1], left.after);
  return minus_times(minus_times(less_left, at[2], right.before), at[3], right.after);
}

WARPDICE_FORMULA struct Edge between(struct Link link, struct Edge left, struct Edge right) {
  const Value before = less_ends(link.rhs[1], link.at[1], left, right);
  const struct Edge edge = {before,
                            minus_times(less_ends(link.rhs[0], link.at[0], left, right), link.first_on_second, before)};
  return edge;
}

/// Solves a whole system's run as a ring; an open one has zeros where the ring closes. Returns the status.
WARPDICE_FORMULA uint32_t closed(struct Run run, struct Edge* edge) {
  const Value zero = of_real(0);
  struct Wide wide[3];
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < 2; ++k) {
    const struct Equation ends = run.equation[k];
    const struct Wide ring = {{sum_of(ends.at[1], ends.at[3]), sum_of(ends.at[0], ends.at[2])},
                              {{zero, zero, zero, zero}, ends.rhs, ends.random_rhs, ends.error}};
    wide[k] = ring;
  }
  const struct Wide sum = {{sum_of(run.sum.at[1], run.sum.at[3]), sum_of(run.sum.at[0], run.sum.at[2])},
                           {{zero, zero, zero, zero}, zero, run.sum.offset, 0}};
  wide[2] = sum;
  const bool first_is_clear = eliminate(wide, 2, 0);
  const bool second_is_clear = eliminate(wide, 2, 1);
  edge->before = wide[1].ends.rhs;
  edge->after = minus_times(wide[0].ends.rhs, wide[0].middle[1], edge->before);
  // The wide margin is for an estimate that is too small by chance.
  const bool is_accurate = size_of(wide[2].ends.random_rhs) * kEpsilon <= real(0x1p-16F);
  return worse(run.status, first_is_clear && second_is_clear && is_accurate ? kSolved : kUntrusted);
}

WARPDICE_FORMULA struct Run run_of_part(const struct Part* part, uint32_t rows, struct PartLinks* links) {
  struct Run run = run_of_pair(entries_of(part, 0), entries_of(part, 1), rows > 1, part->first);
  WARPDICE_UNROLL
  for (uint32_t k = 2; k < kPartRows; k += 2) {
    if (k < rows) {
      const struct Run pair = run_of_pair(entries_of(part, k), entries_of(part, k + 1), k + 1 < rows, part->first + k);
      run = joined(run, pair, &links->of_pair[k / 2 - 1]);
    }
  }
  return run;
}

/// Returns whether the unknowns pass the family's checks, of which this one has none.
WARPDICE_FORMULA bool unknowns_of_part(const struct PartLinks* links, uint32_t rows, struct Edge left,
                                       struct Edge right, Side* x) {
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
  return true;
}
