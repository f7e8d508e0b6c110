/* [distribution]
id = 18
summary = "The Bernoulli distribution: 1 with the probability p, and otherwise 0."
result = "integer"
parameters = [
  {name = "p", domain = "range", min = 0, max = 1, doc = "The probability of a success."},
]
method = "pick"
noise = {words = 1}
range = "`p` from 0 to 1, in steps of 2^-63"
algorithm = "a comparison"
reference = "binomial_distribution(1, p)"
test_cases = [[0.3], [0.9]]
benchmark = [[0.3]]
*/

// The attempt and the fast path are in portable/picks.inc, since they must also build on devices without f64.

WARPDICE_FORMULA Mask bernoulli_valid(Parameters parameters) { return is_up_to(parameters.first, real(1)); }

/// Returns the probability times 2^63. Picks work on one value at a time, so this may branch.
WARPDICE_FORMULA uint64_t bernoulli_setup(Parameters parameters) {
  return bernoulli_valid(parameters) ? (uint64_t)mul(flush(parameters.first), real(0x1p63)) : 0;
}
