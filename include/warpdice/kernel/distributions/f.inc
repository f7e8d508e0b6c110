/* [distribution]
id = 40
summary = "The F distribution: the ratio of two chi-square values, each divided by its degrees of freedom."
type = "FisherF"
result = "real"
parameters = [
  {name = "dfnum", domain = "scale", max = "kLargestShape", doc = "The numerator's degrees of freedom."},
  {name = "dfden", domain = "scale", min = "kMinDenominatorDegrees", max = "kLargestShape", doc = "The denominator's."},
]
support = "(0, inf)"
method = "rejection"
noise = {normals = 2, words = 2}
shortcut = {method = "squeeze", noise = {normals = 2, words = 1}, cost = "medium"}
range = "`dfden` from 0.54 or 0.106, below which values overflow"
algorithm = "two gamma values"
reference = "f_distribution(dfnum, dfden, 0)"
derivatives = ["f_by(0, dfnum, dfden, 0, x, is_f32)", "f_by(1, dfnum, dfden, 0, x, is_f32)"]
test_cases = [[5, 12], [0.5, 1]]
benchmark = [[5, 12]]
*/

// The two gamma values are drawn as beta's are. At a small shape either could underflow where their ratio does not, so
// its boost and its division by the shape stay logarithms until the end.

typedef struct {
  BetaSetup gammas;
  Real log_x_factor, log_y_factor;
} FSetup;

/// For a gamma value of the shape `x_shape` divided by a, over one of the shape b divided by b.
WARPDICE_FORMULA FSetup gamma_ratio_setup(Real x_shape, Real a, Real b) {
  const Parameters x = {x_shape, div(real(1), maximum(a, real(1))), real(0), real(0)};
  const Parameters y = {b, div(real(1), maximum(b, real(1))), real(0), real(0)};
  FSetup setup = {{gamma_setup(x), gamma_setup(y)}, real(0), real(0)};
  if (in_any_lane(less(minimum(a, b), real(1)))) {
    setup.log_x_factor = negative(log_positive(minimum(a, real(1))));
    setup.log_y_factor = negative(log_positive(minimum(b, real(1))));
  }
  return setup;
}

WARPDICE_FORMULA FSetup f_setup(Parameters parameters) {
  const Real a = mul(parameters.first, real(0.5));
  return gamma_ratio_setup(a, a, mul(parameters.second, real(0.5)));
}

WARPDICE_FORMULA Mask f_valid(Parameters parameters) {
  return both(both(is_shape(parameters.first), is_shape(parameters.second)),
              is_at_least(parameters.second, broadcast(kMinDenominatorDegrees)));
}

WARPDICE_FORMULA Mask is_boosted(FSetup setup) {
  return less(real(0), add(setup.gammas.x.boost, setup.gammas.y.boost));
}

/// The logarithm of what the denominator has yet to be multiplied by.
WARPDICE_FORMULA Real log_denominator_factor(FSetup setup, Noise noise) {
  return fma(log_positive(open_unit(noise.word[1])), setup.gammas.y.boost, setup.log_y_factor);
}

/// ratio e^exponent, kept finite. Valid parameters get that far less often than the uniforms can resolve.
WARPDICE_FORMULA Real boosted_ratio(Real ratio, Real exponent) {
  const Real room = sub(broadcast(kHighestExpArgument - 1), log_positive(maximum(ratio, real(1))));
  return choose(is_scale(ratio), times_exp(ratio, minimum(exponent, room)), real(0));
}

/// The numerator's gamma value over the denominator's, with their boosts.
WARPDICE_FORMULA Real gamma_ratio(FSetup setup, BetaTest test, Real log_y_factor) {
  const Real exponent = sub(fma(test.log_rest, setup.gammas.x.boost, setup.log_x_factor), log_y_factor);
  return boosted_ratio(div(test.x, test.y), exponent);
}

WARPDICE_FORMULA Attempt unboosted_f(BetaTest test) {
  const Attempt attempt = {div(test.x, test.y), test.accepted};
  return attempt;
}

WARPDICE_FORMULA Attempt f_attempt(FSetup setup, Noise noise) {
  const BetaTest test = beta_test(setup.gammas, noise);
  Attempt attempt = unboosted_f(test);
  if (in_any_lane(is_boosted(setup))) {
    attempt.value =
        choose(is_boosted(setup), gamma_ratio(setup, test, log_denominator_factor(setup, noise)), attempt.value);
  }
  return attempt;
}

// The shortcut is beta's.

WARPDICE_FORMULA BetaTest beta_squeeze_test(BetaSetup setup, Noise noise) {
  const BetaSqueeze pair = beta_squeeze_of(setup, noise);
  const BetaTest test = {pair.x, pair.y, real(0), less(pair.bound, pair.room)};
  return test;
}

WARPDICE_FORMULA Mask f_has_shortcut(FSetup setup) { return is_false(is_boosted(setup)); }

WARPDICE_FORMULA Attempt f_shortcut_attempt(FSetup setup, Noise noise) {
  return unboosted_f(beta_test(setup.gammas, noise));
}

WARPDICE_FORMULA Attempt f_shortcut_squeeze(FSetup setup, Noise noise) {
  return unboosted_f(beta_squeeze_test(setup.gammas, noise));
}
