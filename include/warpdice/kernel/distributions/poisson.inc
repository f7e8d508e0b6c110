/* [distribution]
id = 13
summary = "The Poisson distribution."
result = "integer"
parameters = [
  {name = "lam", default = 1, domain = "range", max = ["kLargestNarrowRate", "kLargestCount"], doc = "The mean."},
]
method = "rejection"
noise = {words = 2}
range = "`lam` from 0 to 2.14e9 or 1e15"
algorithm = "a search, or Hörmann (1993)"
reference = "poisson_distribution(lam)"
test_cases = [[10], [50]]
benchmark = [[10], [1000]]
*/

/// 160 standard deviations below 2^31.
WARPDICE_CONSTANT Scalar kLargestNarrowRate = 2.14e9;

WARPDICE_FORMULA Mask poisson_valid(Parameters parameters) {
  return is_up_to(parameters.first, broadcast(kLargestCount));
}

WARPDICE_FORMULA Mask poisson_fits_i32(Parameters parameters) {
  return is_up_to(parameters.first, broadcast(kLargestNarrowRate));
}

WARPDICE_FORMULA CountSetup poisson_setup(Parameters parameters) {
  const Real rate = flush(parameters.first);
  CountSetup setup = count_setup(rate);
  if (in_any_lane(is_searched(setup))) {
    setup.search.first_mass = times_exp(real(1), negative(rate));
    setup.search.start = rate;
  }
  if (in_any_lane(is_false(is_searched(setup)))) {
    setup.hat = hat_of(rate, real(1), rate, real(0), mul(rate, rate));
    setup.per_mean = reciprocal_ordinary(rate);
  }
  return setup;
}

WARPDICE_FORMULA Attempt poisson_hat_attempt(CountSetup setup, Noise noise) {
  const HatPoint point = hat_point(setup.hat, noise.word[0]);
  const Real x = add(magnitude(point.count), real(1));
  const Real deficit = add(deviance(x, sub(x, setup.mean), setup.per_mean), stirling_error(x));
  const Attempt attempt = {point.count,
                           both(less(real(-1), point.count), hat_accepts(setup.hat, point, noise.word[1], x, deficit))};
  return attempt;
}

WARPDICE_FORMULA Attempt poisson_attempt(CountSetup setup, Noise noise) {
  Attempt attempt = search_attempt(setup.search, noise.word[0], is_searched(setup));
  if (in_any_lane(is_false(is_searched(setup)))) {
    attempt = choose_attempt(is_searched(setup), attempt, poisson_hat_attempt(setup, noise));
  }
  return attempt;
}

WARPDICE_FORMULA CountSetup poisson_search(CountSetup setup) { return setup; }

WARPDICE_FORMULA Real poisson_search_mean(Parameters parameters) { return parameters.first; }
