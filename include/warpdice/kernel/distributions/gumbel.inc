/* [distribution]
id = 32
summary = "The Gumbel distribution, which is the limit of the largest of many values."
result = "real"
parameters = [
  {name = "loc", default = 0, domain = "finite", doc = "The mode."},
  {name = "scale", default = 1, domain = "scale", or_zero = true, doc = "The scale."},
]
method = "direct"
noise = {words = 1}
divides = "never"
algorithm = "inversion"
reference = """
scale == 0 ? constant_distribution(loc) : from_boost(boost::math::extreme_value_distribution<Wide>(loc, scale))"""
reference_header = "boost/math/distributions/extreme_value.hpp"
derivatives = ["1", "z"]
standard = {loc = 0, scale = 1}
test_cases = [[1, 2]]
benchmark = [[0, 1]]
*/

// A standard Gumbel value is minus the logarithm of an exponential value. Small exponential values keep all their
// digits, so the long right tail is precise.

WARPDICE_FORMULA Parameters gumbel_setup(Parameters parameters) { return location_scale_setup(parameters); }

WARPDICE_FORMULA Mask gumbel_valid(Parameters parameters) { return spread_fits(parameters, kExponentialBound); }

WARPDICE_FORMULA Real gumbel_value(Parameters setup, Noise noise) {
  const Real exponential = negative(log_of_complement(noise.word[0]));
  return flush(fma(negative(log_positive(exponential)), setup.second, setup.first));
}
