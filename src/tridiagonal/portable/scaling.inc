// What the methods with pivoting share: how they scale a row, and when they take a pivot for zero.

/// Scales a row by a power of two, so that its largest entry is from 1 to 2. The pivots then do not depend on the sizes
/// of the rows.
WARPDICE_FORMULA struct Row scaled(struct Row row) {
  const Real scale = scale_for(larger_size(larger_size(row.lower, row.diag), row.upper));
  const struct Row result = {row.lower * scale, row.diag * scale, row.upper * scale, row.rhs * scale};
  return result;
}

/// How far a row's diagonal entry may lie from the intended one, having been rounded to the arrays' type. In f32 that
/// bound would call many long systems singular. So an f32 diagonal that balances its neighbours to within rounding, as
/// in a diffusion problem, is taken to be meant to balance them exactly.
WARPDICE_FORMULA Real input_error(struct Row row) {
  const Real rounding = row.diag * element_epsilon();
  const Real excess = magnitude(row.diag) - magnitude(row.lower) - magnitude(row.upper);
  const bool is_balanced = element_epsilon() > kEpsilon && magnitude(excess) <= 2 * magnitude(rounding);
  return !is_balanced ? rounding : row.diag < 0 ? -excess : excess;
}

/// Whether the rounding of the input could have left this pivot where the intended matrix has a zero. `noise` is the
/// pivot's change under those errors. That is a linear estimate, which means nothing for a pivot as large as its row.
WARPDICE_FORMULA bool is_input_noise(Real pivot, Real noise) {
  return magnitude(pivot) * real(0.75F) <= noise && magnitude(pivot) <= real(0x1p-6F);
}
