/* [distribution]
id = 44
summary = "The Zipf distribution on 1 to 2^63 - 1, in which the mass of k is proportional to k^-a."
result = "integer"
is_wide = true
parameters = [
  {name = "a", domain = "positive", doc = "The exponent, which is above 1."},
]
constraint = "a must be above 1, and in i32 at least 2.72"
method = "rejection"
noise = {words = 1}
range = "`a` from 2.72, or above 1. As in NumPy, the distribution is cut off at the largest i64"
algorithm = "Hörmann and Derflinger (1996)"
reference = "zipf_distribution(a)"
test_cases = [[3.5]]
benchmark = [[3]]
*/

// Hörmann and Derflinger, "Rejection-inversion to generate variates from monotone discrete distributions" (1996).
//
// The value 1 has a mass of 1 to itself. The others come from a point x with the density x^-a from 1.5 on, rounded to
// k. That gives k a little more than k^-a, so a point is rejected if the area from it to k + 1/2 is more than that.

typedef struct {
  Real c;  // a - 1
  Real minus_per_c;
  Real total, per_tail;  // all the mass, and 1 / that of the points
  Real inside, beyond;   // the shares of the uncut tail on either side of 2^63
  Real squeeze;          // no point is rejected that lies further than this over k^2 from k - 1/2
} ZipfSetup;

WARPDICE_FORMULA Mask zipf_valid(Parameters parameters) {
  return is_at_least(parameters.first, broadcast(1 + 2 * kHalfEpsilon));
}

WARPDICE_FORMULA Mask zipf_fits_i32(Parameters parameters) { return is_at_least(parameters.first, real(2.72)); }

WARPDICE_FORMULA ZipfSetup zipf_setup(Parameters parameters) {
  ZipfSetup setup;
  // With a larger exponent than this, every value is 1 too.
  setup.c = sub(minimum(parameters.first, real(128)), real(1));
  setup.minus_per_c = div(real(-1), setup.c);
  const Real log_beyond = mul(setup.c, real(-43.26280726716839));  // ln(1.5 / 2^63)
  setup.inside = negative(exp_minus_one(log_beyond));
  setup.beyond = times_exp(real(1), log_beyond);
  const Real tail = times_exp(negative(mul(setup.inside, setup.minus_per_c)), mul(setup.c, real(-0.4054651081081644)));
  setup.total = add(real(1), tail);
  setup.per_tail = div(real(1), tail);
  // The area around k over k^-a is a series in 1 / k^2 with positive terms, so k = 2 bounds all the others.
  const Real difference = sub(exp_minus_one(mul(setup.c, real(-0.22314355131420976))),
                              exp_minus_one(mul(setup.c, real(0.2876820724517809))));
  setup.squeeze = mul(fma(mul(difference, setup.minus_per_c), real(2), real(-1)), real(4.004));
  return setup;
}

/// Whether the area from x to k + 1/2, which is x^-c (1 - (x / (k + 1/2))^c) / c, is at most k^-a.
WARPDICE_FORMULA Mask zipf_accepts(ZipfSetup setup, Real x, Real k) {
  const Real end = add(k, real(0.5));
  const Real share = exp_minus_one(mul(setup.c, log_of_one_less(div(sub(end, x), end))));
  return less(mul(mul(share, setup.minus_per_c), k),
              times_exp(real(1), mul(setup.c, log_of_one_less(div(sub(k, x), k)))));
}

WARPDICE_FORMULA Attempt zipf_attempt(ZipfSetup setup, Noise noise) {
  const Real above = mul(mul(leading_unit(noise.word[0]), setup.total), setup.per_tail);
  const Mask is_point = less(above, real(1));
  const Real share = minimum(above, real(1));
  // ln((x / 1.5)^-c), from whichever of its argument and that less 1 has more digits.
  const Real log_power =
      log_of_split(split_one_plus(mul(sub(share, real(1)), setup.inside), fma(share, setup.inside, setup.beyond)));
  const Real x = times_exp(real(1.5), mul(log_power, setup.minus_per_c));
  const Real k = integer_part(add(x, real(0.5)));
  // From 2^26 up, less than 1e-16 of the points would be rejected.
  const Mask is_squeezed =
      either(less(setup.squeeze, mul(add(sub(x, k), real(0.5)), mul(k, k))), less(real(0x1p26), x));
  Attempt attempt = {as_wide_count(nearest_count(choose(is_point, k, real(1)))),
                     either(is_squeezed, is_false(is_point))};
  if (in_any_lane(is_false(attempt.accepted))) {
    attempt.accepted = either(attempt.accepted, zipf_accepts(setup, x, k));
  }
  const Mask is_coarse = less(real(0x1p44), x);
  if (in_any_lane(is_coarse)) {
    attempt.value = choose(is_coarse, as_wide_count(coarse_count(x, noise.word[0])), attempt.value);
    attempt.accepted = both(attempt.accepted, less(x, real(0x1p63)));
  }
  return attempt;
}
