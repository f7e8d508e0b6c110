/* [distribution]
id = 7
summary = "The Cauchy distribution."
result = "real"
parameters = [
  {name = "loc", default = 0, domain = "finite", doc = "The median."},
  {name = "scale", default = 1, domain = "scale", or_zero = true, doc = "Half the interquartile range."},
]
method = "direct"
noise = {words = 1}
algorithm = "inversion"
reference = "cauchy_distribution(loc, scale)"
derivatives = ["1", "z"]
standard = {loc = 0, scale = 1}
test_cases = [[1, 2]]
benchmark = [[0, 1]]
*/

WARPDICE_FORMULA Parameters cauchy_setup(Parameters parameters) { return location_scale_setup(parameters); }

WARPDICE_FORMULA Mask cauchy_valid(Parameters parameters) { return spread_fits(parameters, kCauchyBound); }

WARPDICE_FORMULA Real cauchy_value(Parameters setup, Noise noise) {
  // tan(pi u / 2). The cosine is the sine of 1 - u, which keeps its digits far out in the tail.
  const Real tangent = div(quarter_sine(open_unit(noise.word[0])), quarter_sine(open_unit(~noise.word[0])));
  return flush(fma(flip_sign(tangent, noise.word[0]), setup.second, setup.first));
}
