/* [distribution]
id = 43
summary = "The logarithmic series distribution, in which the mass of k is proportional to p^k / k."
type = "LogSeries"
result = "integer"
is_wide = true
parameters = [
  {name = "p", domain = "range", min = 0, max = 1, doc = "The shape, which is below 1."},
]
constraint = "p must be below 1, and in i32 at most 1 - 2e-8"
method = "direct"
noise = {words = 2}
range = "`p` from 0 to 1 - 2e-8, or to below 1; values start at 1"
algorithm = "Kemp (1981)"
reference = "logseries_distribution(p)"
test_cases = [[0.9]]
benchmark = [[0.6]]
*/

// Kemp, "Efficient generation of logarithmically distributed pseudo-random variables" (1981). A value is a geometric
// one whose probability of a success is (1 - p)^u, for a uniform u.

WARPDICE_FORMULA Mask logseries_valid(Parameters parameters) {
  return is_up_to(parameters.first, broadcast(1 - kHalfEpsilon));
}

WARPDICE_FORMULA Mask logseries_fits_i32(Parameters parameters) { return is_up_to(parameters.first, real(1 - 2e-8)); }

/// ln(1 - p). With a smaller p than this, every value is 1 too.
WARPDICE_FORMULA Real logseries_setup(Parameters parameters) {
  return log_of_one_less(maximum(parameters.first, real(1e-20)));
}

WARPDICE_FORMULA Real logseries_value(Real log_complement, Noise noise) {
  const Real log_success = mul(leading_unit(noise.word[0]), log_complement);
  const Real log_failure =
      log_of_split(split_one_plus(negative(times_exp(real(1), log_success)), negative(exp_minus_one(log_success))));
  const Real failures = div(log_positive(leading_unit(noise.word[1])), log_failure);
  Real value = as_wide_count(nearest_count(integer_part(failures)) + 1U);
  const Mask is_coarse = less(real(-0x1p-40), log_failure);
  if (in_any_lane(is_coarse)) {
    value = choose(is_coarse, as_wide_count(coarse_count(failures, noise.word[1]) + 1U), value);
  }
  return value;
}
