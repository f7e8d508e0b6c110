// The inverse of the normal CDF, as polynomials in w = -ln(4 p (1 - p)): the variable of Giles, "Approximating the
// erfinv function" (2010). From f32.inc or f64.inc:
//   quantile_centre(w - 3)            the quantile over 2 p - 1, for w up to 6
//   quantile_near_tail(ln(w) - 2.5)   its size over sqrt(w), for w from 6 to 24
//   quantile_far_tail(ln(w) - 5)      the same, from 24 up

// The parts take from_half = 2 p - 1 and minus_w = -w.

WARPDICE_FORMULA Mask is_in_quantile_tail(Real minus_w) { return less(minus_w, real(-6)); }

WARPDICE_FORMULA Real quantile_in_centre(Real from_half, Real minus_w) {
  return mul(from_half, quantile_centre(sub(real(-3), minus_w)));
}

WARPDICE_FORMULA Real quantile_in_tail(Real from_half, Real minus_w) {
  const Real w = negative(minus_w);
  const Real log_w = log_positive(w);
  const Real ratio =
      choose(less(w, real(24)), quantile_near_tail(sub(log_w, real(2.5))), quantile_far_tail(sub(log_w, real(5))));
  return flip_sign(mul(sqrt(w), ratio), as_word(from_half));
}

/// For a normal number p below 1.
WARPDICE_FORMULA Real normal_quantile_inside(Real p) {
  const Real minus_w = log_positive(mul(p, fma(p, real(-4), real(4))));
  const Real from_half = fma(p, real(2), real(-1));
  const Mask in_tail = is_in_quantile_tail(minus_w);
  Real quantile = quantile_in_centre(from_half, minus_w);
  if (in_any_lane(in_tail)) {
    quantile = choose(in_tail, quantile_in_tail(from_half, minus_w), quantile);
  }
  return quantile;
}

WARPDICE_FORMULA Real normal_quantile_any(Real p) {
  const Mask is_zero = less_signed(as_word(p) & ~kSignBit, constant_word(kSmallestNormalBits));
  const Real at_one =
      choose(equal(as_word(p), constant_word(kOneBits)), as_real(constant_word(kInfinityBits)), not_a_number());
  const Real special = choose(is_zero, as_real(constant_word(kSignBit | kInfinityBits)), at_one);
  const Mask inside =
      both(is_at_least(p, broadcast(kSmallestNormal)), less_signed(as_word(p), constant_word(kOneBits)));
  return choose(inside, normal_quantile_inside(p), special);
}
