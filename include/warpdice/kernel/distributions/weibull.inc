/* [distribution]
id = 12
summary = "The Weibull distribution."
result = "real"
parameters = [
  {name = "a", domain = "scale", or_zero = true, doc = "The shape. With 0 every value is 0, as in NumPy."},
  {name = "scale", default = 1, domain = "scale", or_zero = true, keyword_only = true, doc = "The scale."},
]
support = "(0, inf)"
method = "direct"
noise = {words = 1}
divides = "in setup"
range = "`a` from about 0.036 or 0.0051"
algorithm = "inversion"
reference = "weibull_distribution(a, scale)"
derivatives = ["scale * root_by_degree(z, a)", "a == 0 ? 0 : e_to(ln(z) / a)"]
standard = {a = 1, scale = 1}
test_cases = [[0.5, 2]]
benchmark = [[2, 1]]
*/

// A Weibull value is an exponential value to the power 1 / a.

typedef struct {
  Real power, scale;
} WeibullSetup;

WARPDICE_FORMULA WeibullSetup weibull_setup(Parameters parameters) {
  // times_exp needs an exponent of 0 where its factor is 0.
  const Mask is_constant = either(is_plus_zero(parameters.first), is_plus_zero(parameters.second));
  const WeibullSetup setup = {choose(is_constant, real(0), flush(div(real(1), parameters.first))),
                              choose(is_constant, real(0), parameters.second)};
  return setup;
}

WARPDICE_FORMULA Mask weibull_valid(Parameters parameters) {
  const Real largest_log = fma(log_positive(broadcast(kExponentialBound)), weibull_setup(parameters).power,
                               log_positive(maximum(parameters.second, real(1))));
  return both(both(is_scale_or_zero(parameters.first), is_scale_or_zero(parameters.second)),
              less(largest_log, broadcast(kHighestExpArgument - 1)));
}

WARPDICE_FORMULA Real weibull_value(WeibullSetup setup, Noise noise) {
  return times_exp(setup.scale, mul(log_positive(negative(log_of_complement(noise.word[0]))), setup.power));
}
