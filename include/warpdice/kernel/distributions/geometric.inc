/* [distribution]
id = 15
summary = "The geometric distribution: the number of trials up to and including the first success."
result = "integer"
parameters = [
  {name = "p", domain = "range", min = ["kMinNarrowSuccess", "kMinSuccess"], max = 1, doc = "The success probability."},
]
method = "direct"
noise = {words = 1}
range = "`p` from 2e-8 or 1e-12; values start at 1"
algorithm = "inversion"
reference = "geometric_distribution(p)"
test_cases = [[0.01]]
benchmark = [[0.3]]
*/

/// Below these, the uniform could not tell neighbouring values apart well, or a value might not fit.
WARPDICE_CONSTANT Scalar kMinSuccess = 1e-12;
WARPDICE_CONSTANT Scalar kMinNarrowSuccess = 2e-8;

WARPDICE_FORMULA Mask geometric_valid(Parameters parameters) {
  return both(is_at_least(parameters.first, broadcast(kMinSuccess)), is_from_zero_to(parameters.first, real(1)));
}

WARPDICE_FORMULA Mask geometric_fits_i32(Parameters parameters) {
  return is_at_least(parameters.first, broadcast(kMinNarrowSuccess));
}

WARPDICE_FORMULA Real geometric_setup(Parameters parameters) {
  return choose(less(parameters.first, real(1)), div(real(1), log_of_one_less(parameters.first)), real(0));
}

WARPDICE_FORMULA Real geometric_value(Real per_log_failure, Noise noise) {
  return add(nearest_integer(fma(log_positive(leading_unit(noise.word[0])), per_log_failure, real(-0.5))), real(1));
}
