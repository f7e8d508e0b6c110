// Gamma, by Marsaglia and Tsang, "A simple method for generating gamma variables" (2000).
// Parameters: shape, scale. Noise: a normal z, and a word for a uniform u.
//
// With d = shape - 1/3, t = z / (3 sqrt(d)) and w = 1 + t, the value d w^3 is accepted if u < e^h, where
// h = 3 d (ln(w) - t + t^2/2 - t^3/3). That is the paper's test, arranged so that nothing cancels at large
// shapes. A shape below 1 is drawn as shape + 1 and multiplied by a uniform to the power 1 / shape. That
// uniform is u / e^h: given acceptance, it is uniform on (0, 1) whatever z is, so it needs no new word.

struct GammaSetup {
  Real d;
  Real spread;   // t / z
  Real centre;   // d * scale
  Real narrow;   // 1 if t is always small, or else 0
  Real boost;    // 1 / shape, or 0 where there is no boost
  Real squeeze;  // spread^2 / 12, and a margin for rounding
};

WARPDICE_FORMULA struct GammaSetup gamma_setup(struct Parameters parameters) {
  // Below this shape every value is zero anyway, and 1 / shape would overflow.
  const Real shape = maximum(parameters.first, broadcast(kSmallestScale));
  const Mask boosted = less(shape, real(1));
  struct GammaSetup setup;
  setup.d = add(shape, choose(boosted, real(2.0 / 3), real(-1.0 / 3)));
  setup.spread = div(real(1.0 / 3), sqrt(setup.d));
  setup.centre = mul(setup.d, parameters.second);
  setup.narrow = choose(less(real(128), shape), real(1), real(0));
  setup.boost = choose(boosted, div(real(1), shape), real(0));
  setup.squeeze = mul(mul(setup.spread, setup.spread), real(1.001 / 12));
  return setup;
}

/// centre * w^3, as centre * ((w - s)(w^2 + s w + s) + s). Where t is small, s = 1 keeps the digits that
/// 1 + t drops; where w can be near 0, s = 0 keeps those.
WARPDICE_FORMULA Real gamma_candidate(struct GammaSetup setup, Real z, Real w) {
  const Real s = setup.narrow;
  const Real cube_less_s = mul(fma(setup.spread, z, sub(real(1), s)), fma(w, add(w, s), s));
  return fma(setup.centre, cube_less_s, mul(setup.centre, s));
}

WARPDICE_FORMULA Real gamma_base(struct GammaSetup setup, Real z) { return fma(setup.spread, z, real(1)); }

WARPDICE_FORMULA struct GammaSetup standard_gamma_setup(Real shape) {
  const struct Parameters parameters = {shape, real(1), real(0), real(0)};
  return gamma_setup(parameters);
}

/// Chi-square is gamma with this shape and a scale of 2. Halving a tiny df would change no value, and could flush it.
WARPDICE_FORMULA Real chisquare_shape(Real df) { return choose(is_scale(df), mul(df, real(0.5)), df); }

WARPDICE_FORMULA Real largest_gamma(struct GammaSetup setup) {
  return gamma_candidate(setup, broadcast(kNormalBound), gamma_base(setup, broadcast(kNormalBound)));
}

WARPDICE_FORMULA Mask gamma_valid(struct Parameters parameters) {
  const Real headroom = choose(less(parameters.first, real(1)), real(4), real(1));  // for times_exp
  const Real largest = mul(largest_gamma(gamma_setup(parameters)), headroom);
  const Mask shape_is_positive = is_at_least(parameters.first, as_real(constant_word(1)));
  return both(both(shape_is_positive, is_scale(parameters.second)), is_finite(largest));
}

struct GammaTest {
  Real w;
  Real log_w;
  Real log_ratio;  // ln(u / e^h)
  Mask accepted;
};

WARPDICE_FORMULA struct GammaTest gamma_test_of(struct GammaSetup setup, Real z, Real log_u) {
  const Real t = mul(setup.spread, z);
  const Real square = mul(t, t);
  struct GammaTest test;
  test.w = gamma_base(setup, z);
  const struct LogArgument split = split_one_plus(t, test.w);
  const Real tail = log_tail(split.fraction);
  test.log_w = log_with_tail(split, tail);
  const Real by_series = mul(mul(square, square), tail);
  const Real by_logarithm = sub(test.log_w, fma(square, fma(t, real(1.0 / 3), real(-0.5)), t));
  const Real remainder = choose(equal(split.exponent, constant_word(0)), by_series, by_logarithm);
  test.log_ratio = fma(setup.d, mul(real(-3), remainder), log_u);
  test.accepted = both(less(real(0), test.w), less(test.log_ratio, real(0)));
  return test;
}

WARPDICE_FORMULA struct GammaTest gamma_test(struct GammaSetup setup, struct Noise noise) {
  return gamma_test_of(setup, noise.normal[0], log_positive(open_unit(noise.word[0])));
}

WARPDICE_FORMULA struct Attempt gamma_attempt(struct GammaSetup setup, struct Noise noise) {
  const struct GammaTest test = gamma_test(setup, noise);
  const Real candidate = gamma_candidate(setup, noise.normal[0], test.w);
  const struct Attempt attempt = {times_exp(candidate, mul(test.log_ratio, setup.boost)), test.accepted};
  return attempt;
}

// The shortcut: without a boost or a flush, most values need no logarithm.

WARPDICE_FORMULA Mask gamma_has_shortcut(struct GammaSetup setup) {
  return both(equal(as_word(setup.boost), constant_word(0)), is_at_least(setup.centre, broadcast(kOrdinaryScale)));
}

WARPDICE_FORMULA struct Attempt gamma_shortcut_attempt(struct GammaSetup setup, struct Noise noise) {
  const struct GammaTest test = gamma_test(setup, noise);
  const struct Attempt attempt = {gamma_candidate(setup, noise.normal[0], test.w), test.accepted};
  return attempt;
}

WARPDICE_FORMULA Real gamma_squeeze(struct GammaSetup setup, Real z) {
  const Real square = mul(z, z);
  return mul(mul(square, square), setup.squeeze);
}

/// A squeeze that follows the shape, from -h <= z^4 spread^2 / (12 min(1, w)) and -ln(u) >= 1 - u.
WARPDICE_FORMULA struct Attempt gamma_shortcut_screen(struct GammaSetup setup, struct Noise noise) {
  const Real z = noise.normal[0];
  const Real w = gamma_base(setup, z);
  const Real room = mul(sub(real(1), open_unit(noise.word[0])), minimum(w, real(1)));
  const struct Attempt attempt = {gamma_candidate(setup, z, w), less(gamma_squeeze(setup, z), room)};
  return attempt;
}
