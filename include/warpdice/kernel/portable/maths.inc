// Logarithm, exponential and sine from IEEE operations alone, so that every device gives the same bits.
//
// f32.inc or f64.inc comes first, with the constants and these polynomials (scripts/fit_polynomials.py):
//   log_tail(f)       (ln(1 + f) - f + f^2/2 - f^3/3) / f^4, for 1 + f between sqrt(1/2) and sqrt(2)
//   radius_tail(f)    2 (f - ln(1 + f)) / f^2, on the same range and a little less exactly
//   exp_tail(r)       (e^r - 1 - r) / r^2, for |r| up to ln(2)/2
//   sine_excess(x^2)  sin(pi x / 2) / x - 1, for |x| up to 1
// An `exponent` is a power of two held where a number's exponent field is, unbiased and signed;
// exponent_value(exponent) * kExponentUnit is that power as a number.

WARPDICE_FORMULA Word constant_word(ScalarWord bits) { return bits; }
WARPDICE_FORMULA Real broadcast(Scalar value) { return value; }
WARPDICE_FORMULA Mask always() { return equal(constant_word(0), constant_word(0)); }
WARPDICE_FORMULA Real not_a_number() { return as_real(constant_word(kNanBits)); }

// These tests read the bits, which -ffast-math cannot assume away.
WARPDICE_FORMULA Mask is_finite(Real x) { return less_signed(as_word(x) & ~kSignBit, constant_word(kInfinityBits)); }
WARPDICE_FORMULA Mask is_nan(Real x) { return less_signed(constant_word(kInfinityBits), as_word(x) & ~kSignBit); }

/// Whether x is finite and at least `lowest`, which is not negative.
WARPDICE_FORMULA Mask is_at_least(Real x, Real lowest) {
  return both(less_signed(as_word(lowest) - 1U, as_word(x)), is_finite(x));
}

/// Zero for a subnormal. The smallest normal goes too: hardware that flushes may not round up to it.
WARPDICE_FORMULA Real flush(Real x) { return choose(less(broadcast(kSmallestNormal), magnitude(x)), x, real(0)); }

/// Never -0.
WARPDICE_FORMULA Real negative(Real x) { return sub(real(0), x); }

/// For a size below 2^22 in f32, and 2^51 in f64.
WARPDICE_FORMULA Real nearest_integer(Real x) {
  return sub(add(x, broadcast(kRoundingShift)), broadcast(kRoundingShift));
}

/// x with its sign flipped where the word's top bit is set.
WARPDICE_FORMULA Real flip_sign(Real x, Word word) { return as_real(as_word(x) ^ (word & kSignBit)); }

/// A positive normal number as (1 + fraction) * 2^exponent, with 1 + fraction between sqrt(1/2) and sqrt(2).
typedef struct {
  Word exponent;
  Real fraction;
} LogArgument;

WARPDICE_FORMULA LogArgument split_for_log(Real x) {
  const Word exponent = (as_word(x) - kRootHalfBits) & (kSignBit | kInfinityBits);
  const LogArgument split = {exponent, sub(as_real(as_word(x) - exponent), real(1))};
  return split;
}

/// The split of `rounded` = 1 + t, which keeps all digits of a small t.
WARPDICE_FORMULA LogArgument split_one_plus(Real t, Real rounded) {
  LogArgument split = split_for_log(rounded);
  split.fraction = choose(equal(split.exponent, constant_word(0)), t, split.fraction);
  return split;
}

/// ln(1 + f), given log_tail(f).
WARPDICE_FORMULA Real log_one_plus(Real f, Real tail) {
  const Real series = fma(fma(tail, f, real(1.0 / 3)), f, real(-0.5));
  return fma(mul(series, f), f, f);
}

WARPDICE_FORMULA Real log_with_tail(LogArgument x, Real tail) {
  return fma(exponent_value(x.exponent), broadcast(kLn2High * kExponentUnit), log_one_plus(x.fraction, tail));
}

WARPDICE_FORMULA Real log_of_split(LogArgument x) { return log_with_tail(x, log_tail(x.fraction)); }

/// ln(x) for a positive normal x.
WARPDICE_FORMULA Real log_positive(Real x) { return log_of_split(split_for_log(x)); }

/// ln(1 - x) for x below 1, with all digits of a small x.
WARPDICE_FORMULA Real log_of_one_less(Real x) { return log_of_split(split_one_plus(negative(x), sub(real(1), x))); }

/// sqrt(whole - 2 ln(1 + f)), for the fraction of a split.
WARPDICE_FORMULA Real radius_of_parts(Real whole, Real f) {
  return sqrt_ordinary(fma(fma(radius_tail(f), f, real(-2)), f, whole));
}

/// sqrt(-2 ln(x)) for x in (0, 1). The root halves the error, which lets the logarithm be a cheaper one.
WARPDICE_FORMULA Real gaussian_radius(Real x) {
  const LogArgument split = split_for_log(x);
  const Real whole = mul(exponent_value(split.exponent), broadcast(-2 * kLn2High * kExponentUnit));
  return radius_of_parts(whole, split.fraction);
}

/// factor * e^x, flushed, for a factor that is not negative. The product may be in range where e^x is not.
/// x is at most kHighestExpArgument, and neither the product nor 1.5 * factor may overflow.
WARPDICE_FORMULA Real times_exp(Real factor, Real x) {
  const Real clamped = maximum(x, broadcast(kLowestExpArgument));
  const Real shifted = fma(clamped, real(1.4426950408889634), broadcast(kRoundingShift));
  const Real minus_power = sub(broadcast(kRoundingShift), shifted);
  const Real r = fma(minus_power, broadcast(kLn2Low), fma(minus_power, broadcast(kLn2High), clamped));
  const Real mantissa = fma(fma(exp_tail(r), r, real(1)), r, real(1));
  // Adding to the exponent field scales exactly, and never makes a subnormal for the hardware to handle.
  const Word scaled = as_word(mul(factor, mantissa)) + (as_word(shifted) << kMantissaBits);
  return choose(less_signed(constant_word(kSmallestNormalBits), scaled), as_real(scaled), real(0));
}

/// e^x - 1 for x up to kHighestExpArgument, with all digits of a small x.
WARPDICE_FORMULA Real exp_minus_one(Real x) {
  return choose(less(magnitude(x), real(0.34)), fma(mul(exp_tail(x), x), x, x), sub(times_exp(real(1), x), real(1)));
}

/// sin(pi x / 2) for |x| up to 1.
WARPDICE_FORMULA Real quarter_sine(Real x) { return fma(x, sine_excess(mul(x, x)), x); }

// The same functions over all numbers. Subnormal arguments count as zero.

WARPDICE_FORMULA Real log_any(Real x) {
  const Real infinity = as_real(constant_word(kInfinityBits));
  const Mask is_zero = less_signed(as_word(x) & ~kSignBit, constant_word(kSmallestNormalBits));
  const Real at_infinity = choose(equal(as_word(x), as_word(infinity)), infinity, not_a_number());
  const Real special = choose(is_zero, as_real(constant_word(kSignBit | kInfinityBits)), at_infinity);
  return choose(is_at_least(x, broadcast(kSmallestNormal)), log_positive(x), special);
}

WARPDICE_FORMULA Real exp_any(Real x) {
  const Mask overflows = less_signed(as_word(broadcast(kHighestExpArgument)), as_word(x));
  const Real value = choose(overflows, as_real(constant_word(kInfinityBits)), times_exp(real(1), x));
  return choose(is_nan(x), not_a_number(), value);
}

/// |x| less the nearest even number: exact, and between -1 and 1.
WARPDICE_FORMULA Real reduce_half_turns(Real x) {
  const Real size = minimum(flush(magnitude(x)), broadcast(kFirstEvenOnly));
  return sub(size, sub(add(size, broadcast(kFirstEvenOnly)), broadcast(kFirstEvenOnly)));
}

WARPDICE_FORMULA Real sinpi_any(Real x) {
  const Real r = reduce_half_turns(x);
  const Real from_zero = minimum(magnitude(r), sub(real(1), magnitude(r)));
  const Real value = flip_sign(quarter_sine(add(from_zero, from_zero)), as_word(x) ^ as_word(r));
  return choose(is_finite(x), value, not_a_number());
}

WARPDICE_FORMULA Real cospi_any(Real x) {
  const Real value = quarter_sine(fma(magnitude(reduce_half_turns(x)), real(-2), real(1)));
  return choose(is_finite(x), value, not_a_number());
}
