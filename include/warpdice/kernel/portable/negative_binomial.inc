// Negative binomial: the failures before so many successes. Parameters: successes, p.
// It is a Poisson value whose rate is a gamma value times the odds of a failure, so it is two draws and no sampler.

WARPDICE_FORMULA Real failure_odds(Real p) { return div(sub(real(1), p), p); }

WARPDICE_FORMULA Real negative_binomial_rate(Real standard_gamma, Real p) {
  return flush(mul(standard_gamma, failure_odds(p)));
}

WARPDICE_FORMULA Mask negative_binomial_valid(struct Parameters parameters) {
  struct Parameters poisson = parameters;
  poisson.first = negative_binomial_rate(largest_gamma(standard_gamma_setup(parameters.first)), parameters.second);
  const Mask has_chance = both(is_scale(parameters.second), is_from_zero_to(parameters.second, real(1)));
  return both(both(is_scale(parameters.first), has_chance), poisson_valid(poisson));
}
