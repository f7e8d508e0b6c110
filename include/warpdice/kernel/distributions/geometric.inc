/* [distribution]
id = 15
summary = "The geometric distribution: the number of trials up to and including the first success."
result = "integer"
is_wide = true
parameters = [
  {name = "p", domain = "range", min = ["kMinNarrowSuccess", "kMinSuccess"], max = 1, doc = "The success probability."},
]
method = "direct"
noise = {words = 1}
range = "`p` from 2e-8 or 4e-18; values start at 1"
algorithm = "inversion"
reference = "geometric_distribution(p)"
test_cases = [[0.01]]
benchmark = [[0.3]]
*/

/// Below these, a value might not fit.
WARPDICE_CONSTANT Scalar kMinSuccess = 4e-18;
WARPDICE_CONSTANT Scalar kMinNarrowSuccess = 2e-8;

WARPDICE_FORMULA Mask geometric_valid(Parameters parameters) {
  return both(is_at_least(parameters.first, broadcast(kMinSuccess)), is_up_to(parameters.first, real(1)));
}

WARPDICE_FORMULA Mask geometric_fits_i32(Parameters parameters) {
  return is_at_least(parameters.first, broadcast(kMinNarrowSuccess));
}

WARPDICE_FORMULA Real geometric_setup(Parameters parameters) {
  return choose(less(parameters.first, real(1)), div(real(1), log_of_one_less(parameters.first)), real(0));
}

WARPDICE_FORMULA Real geometric_value(Real per_log_failure, Noise noise) {
  const Real log_u = log_positive(leading_unit(noise.word[0]));
  Real value = as_wide_count(nearest_count(fma(log_u, per_log_failure, real(-0.5))) + 1U);
  const Mask is_coarse = less(per_log_failure, real(-0x1p40));
  if (in_any_lane(is_coarse)) {
    value = choose(is_coarse, as_wide_count(coarse_count(mul(log_u, per_log_failure), noise.word[0]) + 1U), value);
  }
  return value;
}
