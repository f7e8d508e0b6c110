// Poisson. Parameter: lam. Noise: two words.

/// 160 standard deviations below 2^31.
WARPDICE_CONSTANT Scalar kLargestNarrowRate = 2.14e9;

WARPDICE_FORMULA Mask poisson_valid(struct Parameters parameters) {
  return is_from_zero_to(parameters.first, limit_for_type(parameters, kLargestNarrowRate, kLargestCount));
}

WARPDICE_FORMULA struct CountSetup poisson_setup(struct Parameters parameters) {
  const Real rate = flush(parameters.first);
  struct CountSetup setup = count_setup(rate);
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

WARPDICE_FORMULA struct Attempt poisson_hat_attempt(struct CountSetup setup, struct Noise noise) {
  const struct HatPoint point = hat_point(setup.hat, noise.word[0]);
  const Real x = add(magnitude(point.count), real(1));
  const Real deficit = add(deviance(x, sub(x, setup.mean), setup.per_mean), stirling_error(x));
  const struct Attempt attempt = {
      point.count, both(less(real(-1), point.count), hat_accepts(setup.hat, point, noise.word[1], x, deficit))};
  return attempt;
}

WARPDICE_FORMULA struct Attempt poisson_attempt(struct CountSetup setup, struct Noise noise) {
  struct Attempt attempt = search_attempt(setup.search, noise.word[0], is_searched(setup));
  if (in_any_lane(is_false(is_searched(setup)))) {
    attempt = choose_attempt(is_searched(setup), attempt, poisson_hat_attempt(setup, noise));
  }
  return attempt;
}
