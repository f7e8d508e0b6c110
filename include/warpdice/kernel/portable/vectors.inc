// What turns the independent parts of a vector into its draw, in place. Part k is at parts[k * stride].

WARPDICE_CONSTANT Scalar kLargestConcentration = (Scalar)1e28;

// The first four are for one lane.

/// Zero is a concentration too.
WARPDICE_FORMULA bool is_concentration(Real alpha) {
  return (as_word(alpha) << 1) == 0 || (is_scale(alpha) && alpha <= kLargestConcentration);
}

struct DirichletKind {
  bool valid;
  /// Whether the parts are drawn as logarithms.
  bool by_logs;
};

WARPDICE_FORMULA struct DirichletKind dirichlet_kind(const WARPDICE_GLOBAL Real* alpha, uint64_t dims) {
  bool valid = true;
  Real largest = 0;
  for (uint64_t k = 0; k < dims; ++k) {
    valid = valid && is_concentration(alpha[k]);
    largest = alpha[k] > largest ? alpha[k] : largest;
  }
  const struct DirichletKind kind = {valid && largest > 0, largest < 1};
  return kind;
}

/// The part for a concentration of zero. As a logarithm, it is far below any other.
WARPDICE_FORMULA Scalar absent_part(bool by_logs) { return by_logs ? -100 / kSmallestScale : 0; }

/// Where a row of alpha that is not valid goes wrong: at its first bad element, or else at its start, as all is zero.
WARPDICE_FORMULA uint64_t first_bad_concentration(const WARPDICE_GLOBAL Real* alpha, uint64_t dims) {
  uint64_t found = 0;
  for (uint64_t k = dims; k-- > 0;) {
    found = is_concentration(alpha[k]) ? found : k;
  }
  return found;
}

/// A sum of positive parts that keeps the largest apart. The others are added by Kahan's method, so that the shares of
/// a long row still add up to 1.
struct PartSum {
  Real largest, others, excess;
};

WARPDICE_FORMULA struct PartSum start_sum(Real first_part) {
  const struct PartSum sum = {first_part, real(0), real(0)};
  return sum;
}

WARPDICE_FORMULA struct PartSum add_part(struct PartSum sum, Real part) {
  const Real term = flush(sub(minimum(sum.largest, part), sum.excess));
  const Real next = flush(add(sum.others, term));
  const struct PartSum result = {maximum(sum.largest, part), next, flush(sub(flush(sub(next, sum.others)), term))};
  return result;
}

WARPDICE_FORMULA Real share_of(Real part, struct PartSum sum) {
  // Near 1, the total has fewer digits than the largest share, and the others' share has them all.
  const Real total = add(sum.largest, sum.others);
  return choose(less(sum.others, part), sub(real(1), div(sum.others, total)), flush(div(part, total)));
}

WARPDICE_FORMULA Real part_from_log(Real log_part, Real largest_log) {
  return times_exp(real(1), sub(log_part, largest_log));
}

/// Dirichlet: gamma values over their sum. If every shape is below 1 all could underflow, so they come as logarithms.
WARPDICE_FORMULA void normalise_parts(WARPDICE_GLOBAL Real* parts, uint64_t stride, uint64_t count, Mask are_logs) {
  if (in_any_lane(are_logs)) {
    Real largest = parts[0];
    for (uint64_t k = 1; k < count; ++k) {
      largest = maximum(largest, parts[k * stride]);
    }
    for (uint64_t k = 0; k < count; ++k) {
      parts[k * stride] = choose(are_logs, part_from_log(parts[k * stride], largest), parts[k * stride]);
    }
  }
  struct PartSum sum = start_sum(parts[0]);
  for (uint64_t k = 1; k < count; ++k) {
    sum = add_part(sum, parts[k * stride]);
  }
  for (uint64_t k = 0; k < count; ++k) {
    parts[k * stride] = share_of(parts[k * stride], sum);
  }
}

/// Part order[row] of a multivariate normal, from standard normal parts. `factor` has the rows of a lower triangle, one
/// after another. Its row and column k belong to part order[k].
WARPDICE_FORMULA Real correlated_part(const WARPDICE_GLOBAL Real* parts, uint64_t stride, uint64_t row,
                                      const WARPDICE_GLOBAL Scalar* mean, const WARPDICE_GLOBAL Scalar* factor,
                                      const WARPDICE_GLOBAL uint32_t* order) {
  Real sum = real(0);
  for (uint64_t column = 0; column <= row; ++column) {
    sum = fma(broadcast(factor[row * (row + 1) / 2 + column]), parts[order[column] * stride], sum);
  }
  return flush(add(sum, broadcast(mean[order[row]])));
}

/// Going from the last row to the first leaves each standard normal part in place until nothing more needs it.
WARPDICE_FORMULA void correlate_parts(WARPDICE_GLOBAL Real* parts, uint64_t stride, uint64_t count,
                                      const WARPDICE_GLOBAL Scalar* mean, const WARPDICE_GLOBAL Scalar* factor,
                                      const WARPDICE_GLOBAL uint32_t* order) {
  for (uint64_t row = count; row-- > 0;) {
    parts[order[row] * stride] = correlated_part(parts, stride, row, mean, factor, order);
  }
}
