// Beta: X / (X + Y) for two gamma values. Parameters: a, b. Noise: two normals and two words.
//
// One uniform tests both: what is left of it after X's test goes on to Y's, and then boosts X. The other only boosts Y.
// At small shapes X and Y would both underflow, so only the ratio of their boosts is ever formed.

struct BetaSetup {
  struct GammaSetup x, y;
};

WARPDICE_FORMULA struct BetaSetup beta_setup(struct Parameters parameters) {
  const struct BetaSetup setup = {standard_gamma_setup(parameters.first), standard_gamma_setup(parameters.second)};
  return setup;
}

WARPDICE_FORMULA Mask beta_valid(struct Parameters parameters) {
  const Mask too_large = less(broadcast(kLargestBetaShape), maximum(parameters.first, parameters.second));
  return both(both(is_scale(parameters.first), is_scale(parameters.second)), is_false(too_large));
}

WARPDICE_FORMULA Real first_share(Real x, Real y) {
  // Near 1, the sum has fewer digits than the value, and the smaller share has them all.
  const Mask x_is_smaller = less(x, y);
  const Real share = flush(div(choose(x_is_smaller, x, y), add(x, y)));
  return choose(x_is_smaller, share, sub(real(1), share));
}

struct BetaTest {
  Real x, y;
  Real log_rest;
  Mask accepted;
};

WARPDICE_FORMULA struct BetaTest beta_test(struct BetaSetup setup, struct Noise noise) {
  const struct GammaTest x = gamma_test(setup.x, noise);
  const struct GammaTest y = gamma_test_of(setup.y, noise.normal[1], x.log_ratio);
  const struct BetaTest test = {gamma_candidate(setup.x, noise.normal[0], x.w),
                                gamma_candidate(setup.y, noise.normal[1], y.w), y.log_ratio,
                                both(x.accepted, y.accepted)};
  return test;
}

WARPDICE_FORMULA struct Attempt beta_attempt(struct BetaSetup setup, struct Noise noise) {
  const struct BetaTest test = beta_test(setup, noise);
  const Real log_boosts =
      sub(mul(test.log_rest, setup.x.boost), mul(log_positive(open_unit(noise.word[1])), setup.y.boost));
  const Mask x_shrinks = less(log_boosts, real(0));
  const Real shrunk = times_exp(choose(x_shrinks, test.x, test.y), negative(magnitude(log_boosts)));
  const struct Attempt attempt = {first_share(choose(x_shrinks, shrunk, test.x), choose(x_shrinks, test.y, shrunk)),
                                  test.accepted};
  return attempt;
}

// The shortcut: without a boost there is no second word, and most values need no logarithm.

WARPDICE_FORMULA Mask beta_has_shortcut(struct BetaSetup setup) {
  return both(gamma_has_shortcut(setup.x), gamma_has_shortcut(setup.y));
}

WARPDICE_FORMULA struct Attempt beta_shortcut_attempt(struct BetaSetup setup, struct Noise noise) {
  const struct BetaTest test = beta_test(setup, noise);
  const struct Attempt attempt = {first_share(test.x, test.y), test.accepted};
  return attempt;
}

WARPDICE_FORMULA struct Attempt beta_shortcut_screen(struct BetaSetup setup, struct Noise noise) {
  const Real x_base = gamma_base(setup.x, noise.normal[0]);
  const Real y_base = gamma_base(setup.y, noise.normal[1]);
  const Real room = mul(sub(real(1), open_unit(noise.word[0])), minimum(minimum(x_base, y_base), real(1)));
  const Real squeezes = add(gamma_squeeze(setup.x, noise.normal[0]), gamma_squeeze(setup.y, noise.normal[1]));
  const struct Attempt attempt = {
      first_share(gamma_candidate(setup.x, noise.normal[0], x_base), gamma_candidate(setup.y, noise.normal[1], y_base)),
      less(squeezes, room)};
  return attempt;
}
