/* [distribution]
id = 3
summary = "The exponential distribution."
result = "real"
parameters = [
  {name = "scale", default = 1, domain = "scale", or_zero = true, reciprocal = "rate", doc = "The mean."},
]
support = "(0, inf)"
method = "direct"
noise = {words = 1}
cost = "light"
divides = "never"
algorithm = "inversion"
reference = "gamma_distribution(1, scale)"
derivatives = ["z"]
standard = {scale = 1}
test_cases = [[2]]
benchmark = [[1]]
*/

WARPDICE_FORMULA Real exponential_setup(Parameters parameters) { return negative(parameters.first); }

WARPDICE_FORMULA Mask exponential_valid(Parameters parameters) {
  const Real largest = mul(parameters.first, broadcast(kExponentialBound));
  return both(is_scale_or_zero(parameters.first), is_finite(largest));
}

WARPDICE_FORMULA Real exponential_value(Real minus_scale, Noise noise) {
  return flush(mul(log_of_complement(noise.word[0]), minus_scale));
}
