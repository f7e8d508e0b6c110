/* [distribution]
like = "gamma"
summary = "The chi-square distribution. Its values are those of gamma with the shape df / 2 and the scale 2."
type = "ChiSquare"
parameters = [
  {name = "df", domain = "positive", doc = "The degrees of freedom."},
]
range = "any `df` above 0"
algorithm = "the values of `gamma(df / 2, 2)`"
reference = "gamma_distribution(df / 2, 2)"
derivatives = ["gamma_by_shape(df / 2, 2, x, is_f32) / 2"]
test_cases = [[3], [0.5]]
benchmark = [[5]]
*/

// Chi-square is gamma with half the degrees of freedom as its shape, and a scale of 2.

WARPDICE_FORMULA Parameters chisquare_as_gamma(Parameters parameters) {
  // Halving a tiny df would change no value, and could flush it to zero.
  const Real df = parameters.first;
  const Parameters gamma = {choose(is_scale(df), mul(df, real(0.5)), df), real(2), real(0), real(0)};
  return gamma;
}

WARPDICE_FORMULA Mask chisquare_valid(Parameters parameters) {
  return both(gamma_valid(chisquare_as_gamma(parameters)), is_false(is_plus_zero(parameters.first)));
}

WARPDICE_FORMULA GammaSetup chisquare_setup(Parameters parameters) {
  return gamma_setup(chisquare_as_gamma(parameters));
}
