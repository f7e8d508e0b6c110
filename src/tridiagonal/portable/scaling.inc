// How the methods for hard systems scale a row, and when they take a pivot for zero.

/// The power of two that brings a row's largest entry into the range from 1 to 2. The pivots of rows that are so scaled
/// do not depend on their sizes.
WARPDICE_FORMULA Real scale_of(struct Entries row) {
  Real largest = real_part(row.at[0]);
  WARPDICE_IF(kIsComplex) { largest = larger_size(largest, imaginary_part(row.at[0])); }
  WARPDICE_UNROLL
  for (uint32_t d = 1; d < kDiagonals; ++d) {
    largest = raised_to(largest, row.at[d]);
  }
  return scale_for(largest);
}

WARPDICE_FORMULA struct Entries scaled(struct Entries row) {
  const Real scale = scale_of(row);
  WARPDICE_UNROLL
  for (uint32_t d = 0; d < kDiagonals; ++d) {
    row.at[d] = scaled_by(row.at[d], scale);
  }
  row.rhs = scaled_by(row.rhs, scale);
  return row;
}

/// See input_error. `outer` is the sum of the second neighbours.
WARPDICE_FORMULA Real diagonal_error(Real lower, Real diag, Real upper, Real outer) {
  const Real rounding = diag * real(element_epsilon());
  const Real excess = magnitude(diag) - magnitude(lower) - magnitude(upper);
  const Real imbalance = (diag < real(0) ? -excess : excess) + outer;
  return element_epsilon() > kEpsilon ? (magnitude(imbalance) <= real(2) * magnitude(rounding) ? imbalance : rounding)
                                      : rounding;
}

/// How far a row's diagonal entry may lie from the intended one, having been rounded to the arrays' type. In f32 that
/// bound would call many long systems singular. So an f32 diagonal that balances its neighbours to within rounding, as
/// in a diffusion problem, is taken to be meant to balance them exactly.
WARPDICE_FORMULA Value input_error(struct Entries row) {
  const Value lower = row.at[kReach - 1];
  const Value diag = row.at[kReach];
  const Value upper = row.at[kReach + 1];
  const Value outer = kReach == 2 ? sum_of(row.at[0], row.at[kDiagonals - 1]) : of_real(real(0));
  return value_of(
      diagonal_error(real_part(lower), real_part(diag), real_part(upper), real_part(outer)),
      diagonal_error(imaginary_part(lower), imaginary_part(diag), imaginary_part(upper), imaginary_part(outer)));
}

/// Whether the rounding of the input could have left a pivot of this size where the intended matrix has a zero. `noise`
/// is the pivot's change under those errors. That is a linear estimate, which means nothing for a pivot as large as its
/// row.
WARPDICE_FORMULA Mask is_input_noise(Real pivot, Real noise) {
  return pivot * real(0.75F) <= noise && pivot <= real(0x1p-6F);
}
