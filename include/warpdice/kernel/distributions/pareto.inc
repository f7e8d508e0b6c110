/* [distribution]
id = 34
summary = "The Pareto II (Lomax) distribution. Add 1 to a value for the classical Pareto distribution."
result = "real"
parameters = [
  {name = "a", domain = "positive", min = "kMinDegrees", max = "kLargestShape", doc = "The shape."},
]
support = "(0, inf)"
method = "direct"
noise = {words = 1}
divides = "in setup"
range = "`a` from 0.26 or 0.052, below which values overflow"
algorithm = "inversion"
reference = "pareto_distribution(a)"
derivatives = ["-(1 + x) * ln_one_plus(x) / a"]
test_cases = [[3]]
benchmark = [[3]]
*/

// A value is e^(E / a) - 1 for an exponential value E.

WARPDICE_FORMULA Real pareto_setup(Parameters parameters) { return div(real(-1), parameters.first); }

WARPDICE_FORMULA Mask pareto_valid(Parameters parameters) {
  return both(is_shape(parameters.first), is_at_least(parameters.first, broadcast(kMinDegrees)));
}

WARPDICE_FORMULA Real pareto_value(Real minus_reciprocal, Noise noise) {
  return exp_minus_one(flush(mul(log_of_complement(noise.word[0]), minus_reciprocal)));
}
