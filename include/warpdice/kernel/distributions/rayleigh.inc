/* [distribution]
id = 36
summary = "The Rayleigh distribution: the length of a vector of two independent normal values."
result = "real"
parameters = [
  {name = "scale", default = 1, domain = "scale", or_zero = true, doc = "The mode."},
]
support = "(0, inf)"
method = "direct"
noise = {words = 1}
algorithm = "inversion"
reference = "weibull_distribution(2, std::sqrt(Wide{2}) * scale)"
derivatives = ["z"]
standard = {scale = 1}
test_cases = [[2]]
benchmark = [[1]]
*/

WARPDICE_FORMULA Real rayleigh_setup(Parameters parameters) { return parameters.first; }

WARPDICE_FORMULA Mask rayleigh_valid(Parameters parameters) {
  return both(is_scale_or_zero(parameters.first), is_finite(mul(parameters.first, broadcast(kNormalBound))));
}

WARPDICE_FORMULA Real rayleigh_value(Real scale, Noise noise) {
  return flush(mul(sqrt_ordinary(mul(log_of_complement(noise.word[0]), real(-2))), scale));
}
