/* [distribution]
id = 33
summary = "The logistic distribution."
result = "real"
parameters = [
  {name = "loc", default = 0, domain = "finite", doc = "The mean."},
  {name = "scale", default = 1, domain = "scale", or_zero = true, doc = "The scale."},
]
method = "direct"
noise = {words = 1}
algorithm = "inversion"
reference = "logistic_distribution(loc, scale)"
derivatives = ["1", "z"]
standard = {loc = 0, scale = 1}
test_cases = [[1, 2]]
benchmark = [[0, 1]]
*/

// The size of a standard value is ln((1 + u) / (1 - u)) = ln(1 + 2 u / (1 - u)), which is precise at both ends.

WARPDICE_FORMULA Parameters logistic_setup(Parameters parameters) { return location_scale_setup(parameters); }

WARPDICE_FORMULA Mask logistic_valid(Parameters parameters) { return spread_fits(parameters, kExponentialBound + 1); }

WARPDICE_FORMULA Real logistic_value(Parameters setup, Noise noise) {
  const Real odds = div(open_unit(noise.word[0]), open_unit(~noise.word[0]));
  const Real size = log_of_one_less(mul(odds, real(-2)));
  return flush(fma(flip_sign(size, noise.word[0]), setup.second, setup.first));
}
