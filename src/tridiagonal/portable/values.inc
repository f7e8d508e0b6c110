// The arithmetic of a Value, which is real or complex. The imaginary part of a real one reads as 0, and is dropped.

WARPDICE_FORMULA Value of_real(Real x) { return value_of(x, real(0)); }
WARPDICE_FORMULA Value negated(Value a) { return value_of(-real_part(a), -imaginary_part(a)); }
WARPDICE_FORMULA Value scaled_by(Value a, Real b) { return value_of(real_part(a) * b, imaginary_part(a) * b); }

WARPDICE_FORMULA Value sum_of(Value a, Value b) {
  return value_of(real_part(a) + real_part(b), imaginary_part(a) + imaginary_part(b));
}

WARPDICE_FORMULA Value chosen(Mask takes_first, Value a, Value b) {
  return value_of(takes_first ? real_part(a) : real_part(b), takes_first ? imaginary_part(a) : imaginary_part(b));
}

WARPDICE_FORMULA Value times(Value a, Value b) {
  Real product = real_part(a) * real_part(b);
  WARPDICE_IF(kIsComplex) { product = fused(-imaginary_part(a), imaginary_part(b), product); }
  return value_of(product, fused(real_part(a), imaginary_part(b), imaginary_part(a) * real_part(b)));
}

/// a + b * c.
WARPDICE_FORMULA Value plus_times(Value a, Value b, Value c) {
  Real sum = fused(real_part(b), real_part(c), real_part(a));
  WARPDICE_IF(kIsComplex) { sum = fused(-imaginary_part(b), imaginary_part(c), sum); }
  return value_of(sum,
                  fused(real_part(b), imaginary_part(c), fused(imaginary_part(b), real_part(c), imaginary_part(a))));
}

WARPDICE_FORMULA Value minus_times(Value a, Value b, Value c) { return plus_times(a, negated(b), c); }

/// The sum of the magnitudes of both parts, which is up to 1.42 times the modulus.
WARPDICE_FORMULA Real size_of(Value a) {
  Real size = magnitude(real_part(a));
  WARPDICE_IF(kIsComplex) { size = size + magnitude(imaginary_part(a)); }
  return size;
}

/// The largest of `size` and the magnitudes of both parts.
WARPDICE_FORMULA Real raised_to(Real size, Value a) {
  WARPDICE_IF(kIsComplex) { size = larger_size(size, imaginary_part(a)); }
  return larger_size(size, real_part(a));
}

// The next four square a complex value, so it must not be far from 1 in size, unless it is negligible.

WARPDICE_FORMULA Real squared_modulus(Value a) {
  return fused(real_part(a), real_part(a), imaginary_part(a) * imaginary_part(a));
}

/// Bounds that grow from row to row need this, since size_of would compound its excess.
WARPDICE_FORMULA Real modulus(Value a) {
  Real size = magnitude(real_part(a));
  WARPDICE_IF(kIsComplex) { size = quick_root(squared_modulus(a)); }
  return size;
}

WARPDICE_FORMULA Value inverse(Value a) {
  const Real reciprocal = real(1) / (kIsComplex ? squared_modulus(a) : real_part(a));
  return kIsComplex ? scaled_by(value_of(real_part(a), -imaginary_part(a)), reciprocal) : of_real(reciprocal);
}

WARPDICE_FORMULA Value quick_inverse(Value a) {
  const Real reciprocal = quick_reciprocal(kIsComplex ? squared_modulus(a) : real_part(a));
  return kIsComplex ? scaled_by(value_of(real_part(a), -imaginary_part(a)), reciprocal) : of_real(reciprocal);
}

/// For a value of any size.
WARPDICE_FORMULA Value scaled_inverse(Value a) {
  Real scale = real(1);
  WARPDICE_IF(kIsComplex) { scale = scale_for(larger_size(real_part(a), imaginary_part(a))); }
  return scaled_by(quick_inverse(scaled_by(a, scale)), scale);
}

WARPDICE_FORMULA Value faded(Value ratio) {
  return value_of(unless_negligible(real_part(ratio)), unless_negligible(imaginary_part(ratio)));
}

/// A probe detects NaN and infinities without a branch: it starts at 0, and stays 0 as long as the values are finite.
WARPDICE_FORMULA Real probed(Real probe, Real value) { return fused(real(0), value, probe); }

WARPDICE_FORMULA Real probed_value(Real probe, Value a) {
  WARPDICE_IF(kIsComplex) { probe = probed(probe, imaginary_part(a)); }
  return probed(probe, real_part(a));
}
