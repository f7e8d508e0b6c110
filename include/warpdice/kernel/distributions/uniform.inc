/* [distribution]
id = 1
summary = "The uniform distribution on [low, high)."
result = "real"
parameters = [
  {name = "low", default = 0, domain = "finite", doc = "The lower end."},
  {name = "high", default = 1, domain = "finite", doc = "The upper end, which is never drawn."},
]
constraint = "high - low must be 0, or finite and at least {min_scale} in {type}"
support = "[low, high)"
rounds_down = true
method = "direct"
noise = {words = 1}
shortcut = {method = "direct", noise = {words = 1}, cost = "memory"}
cost = "memory"
divides = "never"
range = "never `high`, unless that is `low`"
algorithm = "24 or 53 random bits"
reference = "uniform_distribution(low, high, single_precision)"
derivatives = ["1 - z", "z"]
standard = {low = 0, high = 1}
test_cases = [[-2, 5], [1, 1.5]]
benchmark = [[0, 1]]
*/

typedef struct {
  Real low, width, below_high;
} UniformSetup;

WARPDICE_FORMULA UniformSetup uniform_setup(Parameters parameters) {
  const Real low = flush(parameters.first);
  const Real high = flush(parameters.second);
  const Real below_positive = flush(as_real(as_word(high) - 1U));
  const Real below_otherwise = as_real((as_word(maximum(magnitude(high), broadcast(kSmallestNormal))) + 1U) | kSignBit);
  const Real below_high = choose(less(real(0), high), below_positive, below_otherwise);
  const UniformSetup setup = {low, sub(high, low), maximum(below_high, low)};
  return setup;
}

WARPDICE_FORMULA Mask uniform_valid(Parameters parameters) {
  const Mask finite = both(is_finite(parameters.first), is_finite(parameters.second));
  const Mask is_point = equal(as_word(flush(parameters.first)), as_word(flush(parameters.second)));
  return both(finite, either(is_point, is_scale(uniform_setup(parameters).width)));
}

WARPDICE_FORMULA Real uniform_shortcut_value(UniformSetup setup, Noise noise) {
  return fma(to_unit(noise.word[0]), setup.width, setup.low);
}

/// Where no value needs a flush, and the largest is below high.
WARPDICE_FORMULA Mask uniform_has_shortcut(UniformSetup setup) {
  const Mask low_is_ordinary =
      either(equal(as_word(setup.low), constant_word(0)), is_at_least(magnitude(setup.low), broadcast(kOrdinaryScale)));
  const Real largest = fma(broadcast(1 - kHalfEpsilon), setup.width, setup.low);
  return both(both(low_is_ordinary, is_at_least(setup.width, broadcast(kOrdinaryScale))),
              is_false(less(setup.below_high, largest)));
}

WARPDICE_FORMULA Real uniform_value(UniformSetup setup, Noise noise) {
  // Rounding alone could reach high.
  return minimum(flush(uniform_shortcut_value(setup, noise)), setup.below_high);
}
