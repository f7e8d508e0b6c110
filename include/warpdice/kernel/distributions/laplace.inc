/* [distribution]
id = 8
summary = "The Laplace (double exponential) distribution."
result = "real"
parameters = [
  {name = "loc", default = 0, domain = "finite", doc = "The mean."},
  {name = "scale", default = 1, domain = "scale", or_zero = true, doc = "The mean distance from loc."},
]
method = "direct"
noise = {words = 1}
divides = "never"
algorithm = "inversion"
reference = "laplace_distribution(loc, scale)"
derivatives = ["1", "z"]
standard = {loc = 0, scale = 1}
test_cases = [[1, 2]]
benchmark = [[0, 1]]
*/

// A Laplace value is an exponential value with a random sign.

WARPDICE_FORMULA Parameters laplace_setup(Parameters parameters) { return location_scale_setup(parameters); }

WARPDICE_FORMULA Mask laplace_valid(Parameters parameters) { return spread_fits(parameters, kExponentialBound); }

WARPDICE_FORMULA Real laplace_value(Parameters setup, Noise noise) {
  return flush(fma(flip_sign(log_of_complement(noise.word[0]), noise.word[0]), setup.second, setup.first));
}
