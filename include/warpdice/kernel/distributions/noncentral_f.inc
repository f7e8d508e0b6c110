/* [distribution]
id = 42
summary = "The noncentral F distribution, whose numerator is a noncentral chi-square value."
type = "NoncentralF"
result = "real"
parameters = [
  {name = "dfnum", domain = "scale", max = "kLargestShape", doc = "The numerator's degrees of freedom."},
  {name = "dfden", domain = "scale", min = "kMinDenominatorDegrees", max = "kLargestShape", doc = "The denominator's."},
  {name = "nonc", domain = "finite", min = 0, max = "kLargestShape", doc = "The numerator's noncentrality."},
]
support = "(0, inf)"
method = "rejection"
noise = {normals = 3, words = 4}
shortcut = {method = "squeeze", noise = {normals = 3, words = 1}}
range = "as for `f`, while values stay clear of overflow"
algorithm = "those of `f` and `noncentral_chisquare`"
reference = "f_distribution(dfnum, dfden, nonc)"
derivatives = [
  "f_by(0, dfnum, dfden, nonc, x, is_f32)",
  "f_by(1, dfnum, dfden, nonc, x, is_f32)",
  "f_by(2, dfnum, dfden, nonc, x, is_f32)",
]
test_cases = [[5, 12, 3], [0.5, 1, 2]]
benchmark = [[5, 12, 3]]
*/

// The numerator's central part and its shifted part are each divided by the denominator.

typedef struct {
  FSetup central;
  Shift shift;
  Real shift_factor;  // 1 / dfnum, less what central.log_x_factor has of it
} NoncentralFSetup;

WARPDICE_FORMULA NoncentralFSetup noncentral_f_setup(Parameters parameters) {
  const Real dfnum = parameters.first;
  const Shift shift = shift_of(dfnum, parameters.third);
  const NoncentralFSetup setup = {
      gamma_ratio_setup(central_shape(dfnum, shift), mul(dfnum, real(0.5)), mul(parameters.second, real(0.5))), shift,
      div(real(1), maximum(dfnum, real(2)))};
  return setup;
}

/// With m as the numerator's mean and b = min(dfden / 2, 1), a value passes t with a probability below (m / t)^b.
WARPDICE_FORMULA Mask noncentral_f_valid(Parameters parameters) {
  const Real log_mean = log_positive(add(real(1), div(flush(parameters.third), parameters.first)));
  const Real b = minimum(mul(parameters.second, real(0.5)), real(1));
  const Mask fits = less(broadcast(kExponentialBound), mul(sub(broadcast(kHighestExpArgument - 1), log_mean), b));
  return both(both(f_valid(parameters), is_up_to(parameters.third, broadcast(kLargestShape))), fits);
}

/// Kept finite, as in boosted_ratio.
WARPDICE_FORMULA Real limited_ratio(Real x, Real y) { return minimum(div(x, y), broadcast(kLargestShape * 100)); }

WARPDICE_FORMULA Attempt unboosted_noncentral_f(NoncentralFSetup setup, BetaTest test, Real shifted) {
  const Attempt attempt = {limited_ratio(add(test.x, flush(mul(shifted, setup.shift_factor))), test.y), test.accepted};
  return attempt;
}

WARPDICE_FORMULA Attempt noncentral_f_attempt(NoncentralFSetup setup, Noise noise) {
  const BetaTest test = beta_test(setup.central.gammas, noise);
  const Real shifted = shifted_part(setup.shift, noise.normal[2], noise.word[2], noise.word[3]);
  Attempt attempt = unboosted_noncentral_f(setup, test, shifted);
  if (in_any_lane(is_boosted(setup.central))) {
    const Real log_y_factor = log_denominator_factor(setup.central, noise);
    const Real shifted_ratio = boosted_ratio(limited_ratio(flush(mul(shifted, setup.shift_factor)), test.y),
                                             sub(setup.central.log_x_factor, log_y_factor));
    attempt.value = choose(is_boosted(setup.central),
                           add(gamma_ratio(setup.central, test, log_y_factor), shifted_ratio), attempt.value);
  }
  return attempt;
}

// The shortcut is that of f.

WARPDICE_FORMULA Mask noncentral_f_has_shortcut(NoncentralFSetup setup) { return f_has_shortcut(setup.central); }

WARPDICE_FORMULA Attempt noncentral_f_shortcut_attempt(NoncentralFSetup setup, Noise noise) {
  return unboosted_noncentral_f(setup, beta_test(setup.central.gammas, noise),
                                shifted_square(noise.normal[2], setup.shift.nonc));
}

WARPDICE_FORMULA Attempt noncentral_f_shortcut_squeeze(NoncentralFSetup setup, Noise noise) {
  return unboosted_noncentral_f(setup, beta_squeeze_test(setup.central.gammas, noise),
                                shifted_square(noise.normal[2], setup.shift.nonc));
}
