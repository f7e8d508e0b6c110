// What turns the independent parts of a vector into its draw, in place. Part k is at parts[k * stride].

WARPDICE_CONSTANT Scalar kLargestConcentration = (Scalar)1e28;

/// Dirichlet: gamma values over their sum. If every shape is below 1 all could underflow, so they come as logarithms.
WARPDICE_FORMULA void normalise_parts(Real* parts, uint64_t stride, uint64_t count, Mask are_logs) {
  if (in_any_lane(are_logs)) {
    Real largest = parts[0];
    for (uint64_t k = 1; k < count; ++k) {
      largest = maximum(largest, parts[k * stride]);
    }
    for (uint64_t k = 0; k < count; ++k) {
      parts[k * stride] = choose(are_logs, times_exp(real(1), sub(parts[k * stride], largest)), parts[k * stride]);
    }
  }
  // Kahan's sum of all but the largest, so that a long row still adds up to 1.
  Real largest = parts[0];
  Real others = real(0);
  Real excess = real(0);
  for (uint64_t k = 1; k < count; ++k) {
    const Real term = flush(sub(minimum(largest, parts[k * stride]), excess));
    const Real next = flush(add(others, term));
    excess = flush(sub(flush(sub(next, others)), term));
    others = next;
    largest = maximum(largest, parts[k * stride]);
  }
  const Real total = add(largest, others);
  // Near 1, the total has fewer digits than the largest share, and the others' share has them all.
  const Real largest_share = sub(real(1), div(others, total));
  for (uint64_t k = 0; k < count; ++k) {
    parts[k * stride] = choose(less(others, parts[k * stride]), largest_share, flush(div(parts[k * stride], total)));
  }
}

/// A multivariate normal, from standard normal values. `factor` has the rows of a lower triangle, one after another.
/// Its row and column k belong to part order[k]. Going upwards leaves each part until nothing more needs it.
WARPDICE_FORMULA void correlate_parts(Real* parts, uint64_t stride, uint64_t count, const Scalar* mean,
                                      const Scalar* factor, const uint32_t* order) {
  for (uint64_t row = count; row-- > 0;) {
    Real sum = real(0);
    for (uint64_t column = 0; column <= row; ++column) {
      sum = fma(constant(factor[row * (row + 1) / 2 + column]), parts[order[column] * stride], sum);
    }
    parts[order[row] * stride] = flush(add(sum, constant(mean[order[row]])));
  }
}
