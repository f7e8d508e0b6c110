/* [distribution]
id = 16
summary = "The negative binomial distribution: the number of failures before a number of successes."
result = "integer"
parameters = [
  {name = "successes", python = "n", domain = "scale", like_count = true, doc = "The successes to wait for."},
  {name = "p", domain = "range", min = "kSmallestScale", max = 1, doc = "The probability of a success."},
]
constraint = "the largest possible Poisson rate must be at most 2.14e9 in i32 and 1e15 in i64, and the type is {type}"
method = "compound"
stages = ["gamma", "poisson"]
range = "the largest possible Poisson rate must be within the range of `poisson`"
algorithm = "a gamma value, and then a Poisson value"
reference = "negative_binomial_distribution(successes, p)"
test_cases = [[2.5, 0.1]]
benchmark = [[5, 0.3]]
*/

// A value is a Poisson value whose rate is a gamma value times the odds of a failure.

WARPDICE_FORMULA Parameters negative_binomial_poisson(Parameters parameters, Real standard_gamma) {
  const Real failure_odds = div(sub(real(1), parameters.second), parameters.second);
  const Parameters poisson = {flush(mul(standard_gamma, failure_odds)), real(0), real(0), real(0)};
  return poisson;
}

WARPDICE_FORMULA Parameters negative_binomial_largest_poisson(Parameters parameters) {
  return negative_binomial_poisson(parameters, largest_gamma(standard_gamma_setup(parameters.first)));
}

WARPDICE_FORMULA Mask negative_binomial_valid(Parameters parameters) {
  const Mask has_probability = both(is_scale(parameters.second), is_up_to(parameters.second, real(1)));
  return both(both(is_scale(parameters.first), has_probability),
              poisson_valid(negative_binomial_largest_poisson(parameters)));
}

WARPDICE_FORMULA Mask negative_binomial_fits_i32(Parameters parameters) {
  return poisson_fits_i32(negative_binomial_largest_poisson(parameters));
}

WARPDICE_FORMULA Parameters negative_binomial_stage(int stage, Parameters parameters, Stages earlier) {
  if (stage == 0) {
    const Parameters gamma = {parameters.first, real(1), real(0), real(0)};
    return gamma;
  }
  return negative_binomial_poisson(parameters, earlier.value[0]);
}

WARPDICE_FORMULA Real negative_binomial_value(Parameters parameters, Stages stages) {
  (void)parameters;
  return stages.value[1];
}
