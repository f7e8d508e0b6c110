// Compensated arithmetic. Each operation finds its own rounding error exactly, by Knuth's TwoSum or by a fused
// multiply-add, and passes it on with the errors of its operands (Ogita, Rump and Oishi 2005).

struct Number {
  /// What plain floating-point arithmetic gives.
  Real value;
  /// What that lacks of the exact result.
  Real error;
  /// How much of the value may be due to the rounding of the matrix itself, to first order.
  Real drift;
};

WARPDICE_FORMULA struct Number exact(Real value) {
  const struct Number number = {value, 0, 0};
  return number;
}

/// a - b * c.
WARPDICE_FORMULA struct Number minus_product(struct Number a, struct Number b, struct Number c) {
  const Real product = b.value * c.value;
  const Real value = a.value - product;
  const Real step = value - a.value;
  const Real rounding = (a.value - (value - step)) - (product + step) - fused(b.value, c.value, -product);
  const struct Number result = {value, fused(-b.error, c.value + c.error, fused(-b.value, c.error, a.error + rounding)),
                                fused(-b.drift, c.value, fused(-b.value, c.drift, a.drift))};
  return result;
}

WARPDICE_FORMULA struct Number plus(struct Number a, Real b) { return minus_product(a, exact(-1), exact(b)); }

/// A number that is ready to divide several others.
struct Divisor {
  struct Number number;
  /// The reciprocals of its value, and of its value with the error.
  Real reciprocal, true_reciprocal;
};

WARPDICE_FORMULA struct Divisor divisor_of(struct Number number) {
  const struct Divisor divisor = {number, quick_reciprocal(number.value),
                                  quick_reciprocal(number.value + number.error)};
  return divisor;
}

WARPDICE_FORMULA struct Number quotient(struct Number a, struct Divisor b) {
  const Real value = a.value * b.reciprocal;
  const Real remainder = fused(-value, b.number.value, a.value);
  const struct Number result = {value, fused(-value, b.number.error, remainder + a.error) * b.true_reciprocal,
                                fused(-value, b.number.drift, a.drift) * b.reciprocal};
  return result;
}
