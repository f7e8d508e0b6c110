// Beta: X / (X + Y) for two gamma values. Parameters: a, b. Noise: gamma's, twice.
//
// The two tests are independent, so an attempt may wait for both to accept. At small shapes X and Y would both
// underflow, so only the ratio of their boosts is ever formed.

struct BetaSetup {
  struct GammaSetup x, y;
};

WARPDICE_FORMULA struct BetaSetup beta_setup(struct Parameters parameters) {
  const struct BetaSetup setup = {standard_gamma_setup(parameters.first), standard_gamma_setup(parameters.second)};
  return setup;
}

WARPDICE_FORMULA Mask beta_valid(struct Parameters parameters) {
  const Mask too_large = less(constant(kLargestBetaShape), maximum(parameters.first, parameters.second));
  return both(both(is_scale(parameters.first), is_scale(parameters.second)), is_false(too_large));
}

WARPDICE_FORMULA struct Noise second_noise(struct Noise noise) {
  noise.normal[0] = noise.normal[1];
  noise.word[0] = noise.word[1];
  return noise;
}

WARPDICE_FORMULA struct Attempt beta_of(struct Attempt x, struct Attempt y) {
  // Near 1, the sum has fewer digits than the value, and the smaller share has them all.
  const Mask x_is_smaller = less(x.value, y.value);
  const Real share = flush(div(choose(x_is_smaller, x.value, y.value), add(x.value, y.value)));
  const struct Attempt attempt = {choose(x_is_smaller, share, sub(real(1), share)), both(x.accepted, y.accepted)};
  return attempt;
}

WARPDICE_FORMULA struct Attempt beta_attempt(struct BetaSetup setup, struct Noise noise) {
  const struct GammaTest x_test = gamma_test(setup.x, noise);
  const struct GammaTest y_test = gamma_test(setup.y, second_noise(noise));
  const Real x = gamma_candidate(setup.x, noise.normal[0], x_test.w);
  const Real y = gamma_candidate(setup.y, noise.normal[1], y_test.w);
  const Real log_boosts = sub(mul(x_test.log_ratio, setup.x.boost), mul(y_test.log_ratio, setup.y.boost));
  const Mask x_shrinks = less(log_boosts, real(0));
  const Real shrunk = times_exp(choose(x_shrinks, x, y), negative(magnitude(log_boosts)));
  const struct Attempt boosted_x = {choose(x_shrinks, shrunk, x), x_test.accepted};
  const struct Attempt boosted_y = {choose(x_shrinks, y, shrunk), y_test.accepted};
  return beta_of(boosted_x, boosted_y);
}

WARPDICE_FORMULA Mask beta_has_shortcut(struct BetaSetup setup) {
  return both(gamma_has_shortcut(setup.x), gamma_has_shortcut(setup.y));
}

WARPDICE_FORMULA struct Attempt beta_shortcut_attempt(struct BetaSetup setup, struct Noise noise) {
  return beta_of(gamma_shortcut_attempt(setup.x, noise), gamma_shortcut_attempt(setup.y, second_noise(noise)));
}

WARPDICE_FORMULA struct Attempt beta_shortcut_screen(struct BetaSetup setup, struct Noise noise) {
  return beta_of(gamma_shortcut_screen(setup.x, noise), gamma_shortcut_screen(setup.y, second_noise(noise)));
}
