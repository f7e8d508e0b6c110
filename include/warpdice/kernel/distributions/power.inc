/* [distribution]
id = 35
summary = "The power distribution on [0, 1], whose density is a x^(a - 1)."
result = "real"
parameters = [
  {name = "a", domain = "scale", max = "kLargestShape", doc = "The shape."},
]
support = "(0, 1)"
method = "direct"
noise = {words = 1}
divides = "in setup"
range = "`a` from 1e-36 to 1e36, or from 1e-306 to 1e306"
algorithm = "inversion"
reference = "beta_distribution(a, 1)"
derivatives = ["root_by_degree(z, a)"]
standard = {a = 1}
test_cases = [[0.5]]
benchmark = [[3]]
*/

WARPDICE_FORMULA Real power_setup(Parameters parameters) { return div(real(1), parameters.first); }

WARPDICE_FORMULA Mask power_valid(Parameters parameters) { return is_shape(parameters.first); }

WARPDICE_FORMULA Real power_value(Real reciprocal, Noise noise) {
  return times_exp(real(1), mul(log_of_complement(noise.word[0]), reciprocal));
}
