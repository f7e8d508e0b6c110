// Compensated arithmetic. Each operation finds its own rounding error exactly, by Knuth's TwoSum or by a fused
// multiply-add, and passes it on with the errors of its operands (Ogita, Rump and Oishi 2005).

struct Number {
  /// What plain floating-point arithmetic gives.
  Value value;
  /// What that lacks of the exact result.
  Value error;
  /// How much of the value may be due to the rounding of the matrix itself, to first order.
  Value drift;
};

WARPDICE_FORMULA struct Number exact(Value value) {
  const struct Number number = {value, of_real(real(0)), of_real(real(0))};
  return number;
}

WARPDICE_FORMULA struct Number integer(int value) { return exact(of_real(real((Scalar)value))); }

WARPDICE_FORMULA Value corrected(struct Number a) { return sum_of(a.value, a.error); }

WARPDICE_FORMULA struct Number chosen_number(Mask takes_first, struct Number a, struct Number b) {
  const struct Number number = {chosen(takes_first, a.value, b.value), chosen(takes_first, a.error, b.error),
                                chosen(takes_first, a.drift, b.drift)};
  return number;
}

/// Subtracts b * c from a, and returns the rounding error.
WARPDICE_FORMULA Real subtract_product(Real* a, Real b, Real c) {
  const Real before = *a;
  const Real product = b * c;
  *a = before - product;
  const Real step = *a - before;
  return (before - (*a - step)) - (product + step) - fused(b, c, -product);
}

/// a - b * c, for operands that have no errors.
WARPDICE_FORMULA struct Number minus_exact_product(Value a, Value b, Value c) {
  Real re = real_part(a);
  Real im = imaginary_part(a);
  Real re_error = subtract_product(&re, real_part(b), real_part(c));
  Real im_error = real(0);
  WARPDICE_IF(kIsComplex) {
    re_error = re_error + subtract_product(&re, -imaginary_part(b), imaginary_part(c));
    im_error = subtract_product(&im, real_part(b), imaginary_part(c));
    im_error = im_error + subtract_product(&im, imaginary_part(b), real_part(c));
  }
  const struct Number result = {value_of(re, im), value_of(re_error, im_error), of_real(real(0))};
  return result;
}

/// a - b * c.
WARPDICE_FORMULA struct Number minus_product(struct Number a, struct Number b, struct Number c) {
  struct Number result = minus_exact_product(a.value, b.value, c.value);
  result.error = minus_times(minus_times(sum_of(a.error, result.error), b.value, c.error), b.error, corrected(c));
  result.drift = minus_times(minus_times(a.drift, b.value, c.drift), b.drift, c.value);
  return result;
}

WARPDICE_FORMULA struct Number plus(struct Number a, struct Number b) { return minus_product(a, integer(-1), b); }

/// A number that is ready to divide several others.
struct Divisor {
  struct Number number;
  /// The inverses of its value, and of its value with the error.
  Value reciprocal, true_reciprocal;
};

WARPDICE_FORMULA struct Divisor divisor_of(struct Number number) {
  const struct Divisor divisor = {number, scaled_inverse(number.value), scaled_inverse(corrected(number))};
  return divisor;
}

WARPDICE_FORMULA struct Number quotient(struct Number a, struct Divisor b) {
  const Value value = times(a.value, b.reciprocal);
  const Value remainder = kIsComplex ? corrected(minus_exact_product(a.value, value, b.number.value))
                                     : minus_times(a.value, value, b.number.value);
  const struct Number result = {
      value, times(minus_times(sum_of(remainder, a.error), value, b.number.error), b.true_reciprocal),
      times(minus_times(a.drift, value, b.number.drift), b.reciprocal)};
  return result;
}

/// A pivot that is no larger than its own rounding error counts as zero.
WARPDICE_FORMULA Mask is_zero(struct Number pivot) {
  return size_of(pivot.value) <= real(2) * size_of(pivot.error) ||
         is_input_noise(size_of(corrected(pivot)), size_of(pivot.drift));
}

/// The correction is itself off by about the square of the error, so it can be trusted only while that is small.
/// With five diagonals, several nearly singular directions can make it much worse than that.
WARPDICE_FORMULA Mask is_beyond_correction(Real error, Real largest_unknown) {
  return real(kReach == 1 ? 16 : 256) * error > largest_unknown;
}
