/* [distribution]
id = 4
summary = "The gamma distribution."
result = "real"
parameters = [
  {name = "shape", domain = "positive", or_zero = true, doc = "The shape."},
  {name = "scale", default = 1, domain = "scale", or_zero = true, reciprocal = "rate", doc = "The scale."},
]
support = "(0, inf)"
method = "rejection"
noise = {normals = 1, words = 1}
shortcut = {method = "squeeze", noise = {normals = 1, words = 1}, cost = ["light", "medium"]}
cost = ["light", "heavy"]
range = "any shape from 0"
algorithm = "Marsaglia and Tsang (2000)"
reference = "gamma_distribution(shape, scale)"
derivatives = ["gamma_by_shape(shape, scale, x, is_f32)", "z"]
standard = {scale = 1}
test_cases = [[1, 1.25], [300, 1], [2, 1e-35], [0.3, 2]]
benchmark = [[2, 1]]
*/

// Gamma, by Marsaglia and Tsang, "A simple method for generating gamma variables" (2000).
// An attempt takes a normal value z and a uniform u.
//
// With d = shape - 1/3, t = z / (3 sqrt(d)) and w = 1 + t, the value d w^3 is accepted if u < e^h, where
// h = 3 d (ln(w) - t + t^2/2 - t^3/3). That is the paper's test, arranged so that nothing cancels at large
// shapes. A shape below 1 is drawn as shape + 1 and multiplied by a uniform to the power 1 / shape. That
// uniform is u / e^h: given acceptance, it is uniform on (0, 1) whatever z is, so it needs no new word.

typedef struct {
  Real d;
  Real spread;   // t / z
  Real centre;   // d * scale
  Real narrow;   // 1 if t is always small, or else 0
  Real boost;    // 1 / shape, or 0 where there is no boost
  Real squeeze;  // spread^2 / 12, and a margin for rounding
} GammaSetup;

WARPDICE_FORMULA GammaSetup gamma_setup(Parameters parameters) {
  // Below this shape every value is zero anyway, and 1 / shape would overflow.
  const Real shape = maximum(parameters.first, broadcast(kSmallestScale));
  const Mask boosted = less(shape, real(1));
  GammaSetup setup;
  setup.d = add(shape, choose(boosted, real(2.0 / 3), real(-1.0 / 3)));
  setup.spread = div(real(1.0 / 3), sqrt_ordinary(setup.d));
  setup.centre = mul(setup.d, parameters.second);
  setup.narrow = choose(less(real(128), shape), real(1), real(0));
  setup.boost = real(0);
  if (in_any_lane(boosted)) {
    setup.boost = choose(boosted, div(real(1), shape), real(0));
  }
  setup.squeeze = mul(mul(setup.spread, setup.spread), real(1.001 / 12));
  return setup;
}

/// centre * w^3, as centre * ((w - s)(w^2 + s w + s) + s). Where t is small, s = 1 keeps the digits that
/// 1 + t drops; where w can be near 0, s = 0 keeps those.
WARPDICE_FORMULA Real gamma_candidate(GammaSetup setup, Real z, Real w) {
  const Real s = setup.narrow;
  const Real cube_less_s = mul(fma(setup.spread, z, sub(real(1), s)), fma(w, add(w, s), s));
  return fma(setup.centre, cube_less_s, mul(setup.centre, s));
}

WARPDICE_FORMULA Real gamma_base(GammaSetup setup, Real z) { return fma(setup.spread, z, real(1)); }

WARPDICE_FORMULA GammaSetup standard_gamma_setup(Real shape) {
  const Parameters parameters = {shape, real(1), real(0), real(0)};
  return gamma_setup(parameters);
}

WARPDICE_FORMULA Real largest_gamma(GammaSetup setup) {
  return gamma_candidate(setup, broadcast(kNormalBound), gamma_base(setup, broadcast(kNormalBound)));
}

WARPDICE_FORMULA Mask gamma_valid(Parameters parameters) {
  const Real headroom = choose(less(parameters.first, real(1)), real(4), real(1));  // for times_exp
  const Real largest = mul(largest_gamma(gamma_setup(parameters)), headroom);
  const Mask has_shape = is_at_least(parameters.first, real(0));
  return both(both(has_shape, is_scale_or_zero(parameters.second)), is_finite(largest));
}

typedef struct {
  Real w;
  Real log_w;
  Real log_ratio;  // ln(u / e^h)
  Mask accepted;
} GammaTest;

WARPDICE_FORMULA GammaTest gamma_test_of(GammaSetup setup, Real z, Real log_u) {
  const Real t = mul(setup.spread, z);
  const Real square = mul(t, t);
  GammaTest test;
  test.w = gamma_base(setup, z);
  const LogArgument split = split_one_plus(t, test.w);
  const Real tail = log_tail(split.fraction);
  test.log_w = log_with_tail(split, tail);
  const Real by_series = mul(mul(square, square), tail);
  const Real by_logarithm = sub(test.log_w, fma(square, fma(t, real(1.0 / 3), real(-0.5)), t));
  const Real remainder = choose(equal(split.exponent, constant_word(0)), by_series, by_logarithm);
  test.log_ratio = fma(setup.d, mul(real(-3), remainder), log_u);
  test.accepted = both(less(real(0), test.w), less(test.log_ratio, real(0)));
  return test;
}

WARPDICE_FORMULA GammaTest gamma_test(GammaSetup setup, Noise noise) {
  return gamma_test_of(setup, noise.normal[0], log_positive(open_unit(noise.word[0])));
}

WARPDICE_FORMULA Attempt gamma_attempt(GammaSetup setup, Noise noise) {
  const GammaTest test = gamma_test(setup, noise);
  const Real candidate = gamma_candidate(setup, noise.normal[0], test.w);
  const Attempt attempt = {times_exp(candidate, mul(test.log_ratio, setup.boost)), test.accepted};
  return attempt;
}

// The shortcut: without a boost or a flush, most values need no logarithm.

WARPDICE_FORMULA Mask gamma_has_shortcut(GammaSetup setup) {
  return both(equal(as_word(setup.boost), constant_word(0)), is_at_least(setup.centre, broadcast(kOrdinaryScale)));
}

WARPDICE_FORMULA Attempt gamma_shortcut_attempt(GammaSetup setup, Noise noise) {
  const GammaTest test = gamma_test(setup, noise);
  const Attempt attempt = {gamma_candidate(setup, noise.normal[0], test.w), test.accepted};
  return attempt;
}

WARPDICE_FORMULA Real gamma_squeeze_bound(GammaSetup setup, Real z) {
  const Real square = mul(z, z);
  return mul(mul(square, square), setup.squeeze);
}

/// A squeeze that follows the shape, from -h <= z^4 spread^2 / (12 min(1, w)) and -ln(u) >= 1 - u.
WARPDICE_FORMULA Attempt gamma_shortcut_squeeze(GammaSetup setup, Noise noise) {
  const Real z = noise.normal[0];
  const Real w = gamma_base(setup, z);
  const Real room = mul(sub(real(1), open_unit(noise.word[0])), minimum(w, real(1)));
  const Attempt attempt = {gamma_candidate(setup, z, w), less(gamma_squeeze_bound(setup, z), room)};
  return attempt;
}
