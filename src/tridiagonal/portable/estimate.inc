// The checks of the methods in plain f64 for which a worst-case bound on the error would be far too large.
//
// No step may be large beside its row, which makes a method backward stable. It also solves for a random right-hand
// side, and the size of that solution estimates the condition number (Kenney and Laub 1994). Rows must be scaled, and a
// check that fails turns its probe to NaN.

/// Arrays in f32 have digits to spare for growth, but their own rounding makes a matrix singular much sooner.
WARPDICE_FORMULA bool has_spare_digits(void) { return element_epsilon() > kEpsilon; }

/// `growth` bounds what a step subtracts from other rows.
WARPDICE_FORMULA Real unless_grown(Real probe, Real growth) {
  return unless_over(probe, growth, real(has_spare_digits() ? 0x1p24F : kIsComplex ? 64 : 32));
}

WARPDICE_FORMULA Real unless_tiny(Real probe, Value pivot) {
  return unless_over(probe, real(has_spare_digits() ? 0x1p-16F : 0x1p-32F), size_of(pivot));
}

/// Takes an unknown for the random right-hand side. The wide margin is for an estimate that is too small by chance.
WARPDICE_FORMULA Real unless_ill_conditioned(Real probe, Value unknown) {
  const Real size = size_of(unknown);
  return probed(unless_over(probe, size, real(has_spare_digits() ? 0x1p17F : 0x1p30F)), size);
}

/// A number from 1 to 2 in size and of either sign, which varies the random right-hand side of the rows from here on.
WARPDICE_FORMULA Scalar salt_for(uint32_t first_row) {
  const Scalar unit = (Scalar)(int)hashed(first_row) * (Scalar)0x1p-31F;
  return unit < 0 ? unit - 1 : unit + 1;
}

/// The random right-hand side, k rows further on. Its mean is 1, so that it also brings out errors that have the same
/// sign in every row.
WARPDICE_FORMULA Real random_side(Real salt, uint32_t k) {
  return fused(salt, real((Scalar)(int)hashed(~k) * (Scalar)0x1p-31F), real(1));
}
