/* [distribution]
id = 6
summary = "The beta distribution on [0, 1]."
result = "real"
parameters = [
  {name = "a", domain = "scale", max = "kLargestShape", doc = "The first shape."},
  {name = "b", domain = "scale", max = "kLargestShape", doc = "The second shape."},
]
support = "(0, 1)"
method = "rejection"
noise = {normals = 2, words = 2}
shortcut = {method = "squeeze", noise = {normals = 2, words = 1}, cost = "medium"}
range = "shapes from 1e-36 to 1e36, or from 1e-306 to 1e306"
algorithm = "two gamma values"
reference = "beta_distribution(a, b)"
derivatives = ["beta_by_shape(a, b, x, true, is_f32)", "beta_by_shape(a, b, x, false, is_f32)"]
test_cases = [[2, 3], [0.3, 2]]
benchmark = [[2, 3], [0.5, 0.5]]
*/

// A beta value is X / (X + Y) for two gamma values.
//
// One uniform tests both: what is left of it after X's test goes on to Y's, and then boosts X. The other only boosts Y.
// At small shapes X and Y would both underflow, so only the ratio of their boosts is ever formed.

typedef struct {
  GammaSetup x, y;
} BetaSetup;

WARPDICE_FORMULA BetaSetup beta_setup(Parameters parameters) {
  const BetaSetup setup = {standard_gamma_setup(parameters.first), standard_gamma_setup(parameters.second)};
  return setup;
}

WARPDICE_FORMULA Mask beta_valid(Parameters parameters) {
  return both(is_shape(parameters.first), is_shape(parameters.second));
}

WARPDICE_FORMULA Real first_share(Real x, Real y) {
  // Near 1, the sum has fewer digits than the value, and the smaller share has them all.
  const Mask x_is_smaller = less(x, y);
  const Real share = flush(div(choose(x_is_smaller, x, y), add(x, y)));
  return choose(x_is_smaller, share, sub(real(1), share));
}

typedef struct {
  Real x, y;
  Real log_rest;
  Mask accepted;
} BetaTest;

WARPDICE_FORMULA BetaTest beta_test(BetaSetup setup, Noise noise) {
  const GammaTest x = gamma_test(setup.x, noise);
  const GammaTest y = gamma_test_of(setup.y, noise.normal[1], x.log_ratio);
  const BetaTest test = {gamma_candidate(setup.x, noise.normal[0], x.w), gamma_candidate(setup.y, noise.normal[1], y.w),
                         y.log_ratio, both(x.accepted, y.accepted)};
  return test;
}

WARPDICE_FORMULA Attempt beta_attempt(BetaSetup setup, Noise noise) {
  const BetaTest test = beta_test(setup, noise);
  const Real log_boosts =
      sub(mul(test.log_rest, setup.x.boost), mul(log_positive(open_unit(noise.word[1])), setup.y.boost));
  const Mask x_shrinks = less(log_boosts, real(0));
  const Real shrunk = times_exp(choose(x_shrinks, test.x, test.y), negative(magnitude(log_boosts)));
  const Attempt attempt = {first_share(choose(x_shrinks, shrunk, test.x), choose(x_shrinks, test.y, shrunk)),
                           test.accepted};
  return attempt;
}

// The shortcut: without a boost there is no second word, and most values need no logarithm.

WARPDICE_FORMULA Mask beta_has_shortcut(BetaSetup setup) {
  return both(gamma_has_shortcut(setup.x), gamma_has_shortcut(setup.y));
}

WARPDICE_FORMULA Attempt beta_shortcut_attempt(BetaSetup setup, Noise noise) {
  const BetaTest test = beta_test(setup, noise);
  const Attempt attempt = {first_share(test.x, test.y), test.accepted};
  return attempt;
}

/// The two values pass if `bound` is less than `room`.
typedef struct {
  Real x, y;
  Real bound, room;
} BetaSqueeze;

WARPDICE_FORMULA BetaSqueeze beta_squeeze_of(BetaSetup setup, Noise noise) {
  const Real x_base = gamma_base(setup.x, noise.normal[0]);
  const Real y_base = gamma_base(setup.y, noise.normal[1]);
  const Real room = mul(sub(real(1), open_unit(noise.word[0])), minimum(minimum(x_base, y_base), real(1)));
  const Real squeezes =
      add(gamma_squeeze_bound(setup.x, noise.normal[0]), gamma_squeeze_bound(setup.y, noise.normal[1]));
  const BetaSqueeze result = {gamma_candidate(setup.x, noise.normal[0], x_base),
                              gamma_candidate(setup.y, noise.normal[1], y_base), squeezes, room};
  return result;
}

WARPDICE_FORMULA Attempt beta_shortcut_squeeze(BetaSetup setup, Noise noise) {
  const BetaSqueeze pair = beta_squeeze_of(setup, noise);
  const Attempt attempt = {first_share(pair.x, pair.y), less(pair.bound, pair.room)};
  return attempt;
}
