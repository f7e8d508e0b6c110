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
algorithm = "a search, or Kemp (1981)"
reference = "logseries_distribution(p)"
test_cases = [[0.9], [0.75]]
benchmark = [[0.6], [0.99]]
*/

// Both methods are from Kemp, "Efficient generation of logarithmically distributed pseudo-random variables" (1981).

/// Up to here, less than 1e-18 of the mass lies beyond the longest search.
WARPDICE_CONSTANT Scalar kLargestSearchedShape = 0.74;

typedef struct {
  Real p, log_complement, first_mass;
} LogSeriesSetup;

WARPDICE_FORMULA Mask logseries_valid(Parameters parameters) {
  return is_up_to(parameters.first, broadcast(1 - kHalfEpsilon));
}

WARPDICE_FORMULA Mask logseries_fits_i32(Parameters parameters) { return is_up_to(parameters.first, real(1 - 2e-8)); }

WARPDICE_FORMULA LogSeriesSetup logseries_setup(Parameters parameters) {
  // With a smaller p than this, every value is 1 too.
  const Real p = maximum(parameters.first, real(1e-20));
  const Real log_complement = log_of_one_less(p);
  const LogSeriesSetup setup = {p, log_complement, div(negative(p), log_complement)};
  return setup;
}

/// Inversion, as in search_attempt, with mass(k + 1) = mass(k) p k / (k + 1).
WARPDICE_FORMULA Real logseries_by_search(LogSeriesSetup setup, Word word, Mask wanted) {
  Real rest = leading_unit(word);
  Real mass = setup.first_mass;
  Real k = real(1);
  Real count = real(1);
  Mask going = both(wanted, less(mass, rest));
  for (int step = 0; step < kLongestSearch && in_any_lane(going); ++step) {
    const Real ratio = mul(setup.p, k);
    k = add(k, real(1));
    count = choose(going, k, count);
    rest = mul(sub(rest, mass), k);
    mass = mul(mass, ratio);
    going = both(going, less(mass, rest));
  }
  // Rounding may leave the sum of the masses just short of the uniform. The likeliest value takes that remainder.
  return as_wide_count(nearest_count(choose(going, real(1), count)));
}

/// ln(1 - e^x) for x from -40 to below 0. With e^x = 2^k (1 + excess), one polynomial serves both ends.
WARPDICE_FORMULA Real log_of_one_less_exp(Real x) {
  const Real shifted = fma(x, real(1.4426950408889634), broadcast(kRoundingShift));
  const Real minus_k = sub(broadcast(kRoundingShift), shifted);
  const Real r = fma(minus_k, broadcast(kLn2Low), fma(minus_k, broadcast(kLn2High), x));
  const Real excess = fma(mul(exp_tail(r), r), r, r);
  const Real minus_power = as_real(as_word(real(-1)) + (as_word(shifted) << kMantissaBits));
  return log_of_split(
      split_one_plus(fma(minus_power, excess, minus_power), fma(minus_power, excess, add(real(1), minus_power))));
}

/// A geometric value whose probability of a success is (1 - p)^u, for a uniform u.
WARPDICE_FORMULA Real logseries_by_mixture(Real log_complement, Noise noise) {
  const Real log_failure = log_of_one_less_exp(mul(leading_unit(noise.word[0]), log_complement));
  const Real failures = div(log_positive(leading_unit(noise.word[1])), log_failure);
  Real value = as_wide_count(nearest_count(integer_part(failures)) + 1U);
  const Mask is_coarse = less(real(-0x1p-40), log_failure);
  if (in_any_lane(is_coarse)) {
    value = choose(is_coarse, as_wide_count(coarse_count(failures, noise.word[1]) + 1U), value);
  }
  return value;
}

WARPDICE_FORMULA Real logseries_value(LogSeriesSetup setup, Noise noise) {
  const Mask is_mixed = less(broadcast(kLargestSearchedShape), setup.p);
  Real value = real(0);
  if (in_any_lane(is_false(is_mixed))) {
    value = logseries_by_search(setup, noise.word[0], is_false(is_mixed));
  }
  if (in_any_lane(is_mixed)) {
    value = choose(is_mixed, logseries_by_mixture(setup.log_complement, noise), value);
  }
  return value;
}
