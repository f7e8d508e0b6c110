/* [distribution]
id = 2
summary = "The normal (Gaussian) distribution."
result = "real"
parameters = [
  {name = "loc", default = 0, domain = "finite", doc = "The mean."},
  {name = "scale", default = 1, domain = "scale", or_zero = true, doc = "The standard deviation."},
]
method = "direct"
noise = {normals = 1}
shortcut = {method = "direct", noise = {normals = 1}, cost = "light"}
cost = "light"
range = "values reach 6.66 or 8.57 standard deviations"
algorithm = "Box and Muller (1958)"
reference = "normal_distribution(loc, scale)"
derivatives = ["1", "z"]
standard = {loc = 0, scale = 1}
test_cases = [[1, 3], [0, 1e-35]]
benchmark = [[0, 1]]
*/

WARPDICE_FORMULA Parameters normal_setup(Parameters parameters) { return location_scale_setup(parameters); }

WARPDICE_FORMULA Mask normal_valid(Parameters parameters) { return spread_fits(parameters, kNormalBound); }

WARPDICE_FORMULA Mask normal_has_shortcut(Parameters setup) {
  return is_at_least(setup.second, broadcast(kOrdinaryScale));
}

WARPDICE_FORMULA Real normal_shortcut_value(Parameters setup, Noise noise) {
  return fma(noise.normal[0], setup.second, setup.first);
}

WARPDICE_FORMULA Real normal_value(Parameters setup, Noise noise) { return flush(normal_shortcut_value(setup, noise)); }
