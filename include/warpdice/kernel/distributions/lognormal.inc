/* [distribution]
id = 9
summary = "The log-normal distribution."
type = "LogNormal"
result = "real"
parameters = [
  {name = "mean", default = 0, domain = "finite", doc = "The mean of the logarithm."},
  {name = "sigma", default = 1, domain = "scale", or_zero = true, doc = "The standard deviation of the logarithm."},
]
support = "(0, inf)"
method = "direct"
noise = {normals = 1}
cost = ["light", "heavy"]
algorithm = "the exponential of a normal value"
reference = "lognormal_distribution(mean, sigma)"
derivatives = ["x", "ln(z) / 8 * e_to(mean + sigma * (ln(z) / 8))"]
# The larger sigma is, the more digits of a small normal value its exponential keeps.
standard = {mean = 0, sigma = 8}
test_cases = [[1, 2]]
benchmark = [[0, 1]]
*/

WARPDICE_FORMULA Parameters lognormal_setup(Parameters parameters) { return location_scale_setup(parameters); }

WARPDICE_FORMULA Mask lognormal_valid(Parameters parameters) {
  const Real largest_log = fma(parameters.second, broadcast(kNormalBound), parameters.first);
  return both(normal_valid(parameters), less(largest_log, broadcast(kHighestExpArgument)));
}

WARPDICE_FORMULA Real lognormal_value(Parameters setup, Noise noise) {
  return times_exp(real(1), normal_shortcut_value(setup, noise));
}
