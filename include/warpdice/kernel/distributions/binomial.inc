/* [distribution]
id = 14
summary = "The binomial distribution: the number of successes in a number of trials."
result = "integer"
parameters = [
  {name = "trials", python = "n", domain = "count", max = ["kLargestNarrowCount", "kMaxTrials"], doc = "The trials."},
  {name = "p", domain = "range", min = 0, max = 1, doc = "The probability of a success."},
]
constraint = "with more than 1e15 trials, p must be at most 0.5 and the mean at most 1e15"
method = "rejection"
noise = {words = 2}
range = "up to 2^31 - 1 or 1e15 trials, and in i64 up to 2^63 if `p` is at most 0.5 and the mean at most 1e15"
algorithm = "a search, or Hörmann (1993)"
reference = "binomial_distribution(trials, p)"
test_cases = [[50, 0.7], [1000, 0.3]]
benchmark = [[50, 0.3], [10000, 0.3]]
*/

// The sampler counts whichever outcome is the rarer.

WARPDICE_CONSTANT Scalar kMaxTrials = 0x1p63;

typedef struct {
  CountSetup rare;
  Real trials;
  Real p;                // of the rarer outcome
  Real counts_failures;  // 1 or 0
  Real per_other_mean, total_error;
} BinomialSetup;

WARPDICE_FORMULA Mask binomial_valid(Parameters parameters) {
  const Real trials = parameters.first;
  const Real p = parameters.second;
  Mask has_trials = is_count(trials, broadcast(kLargestCount));
  if (in_any_lane(is_false(has_trials))) {
    // The successes need neither the last digits of so many trials, nor more digits than a Real has.
    const Mask has_few_successes = is_false(either(less(real(0.5), p), less(broadcast(kLargestCount), mul(trials, p))));
    // From 2^52 up every number is an integer.
    const Real low = minimum(trials, real(0x1p52));
    const Mask is_integer = equal(as_word(sub(add(low, real(0x1p52)), real(0x1p52))), as_word(low));
    has_trials = either(has_trials, both(both(is_up_to(trials, broadcast(kMaxTrials)), is_integer), has_few_successes));
  }
  return both(has_trials, is_up_to(p, real(1)));
}

WARPDICE_FORMULA Mask binomial_fits_i32(Parameters parameters) {
  return is_up_to(parameters.first, broadcast(kLargestNarrowCount));
}

WARPDICE_FORMULA BinomialSetup binomial_setup(Parameters parameters) {
  const Real trials = flush(parameters.first);
  const Mask counts_failures = less(real(0.5), parameters.second);
  const Real p = choose(counts_failures, sub(real(1), parameters.second), flush(parameters.second));
  const Real q = sub(real(1), p);
  BinomialSetup setup = {
      count_setup(mul(trials, p)), trials, p, choose(counts_failures, real(1), real(0)), real(0), real(0)};
  if (in_any_lane(is_searched(setup.rare))) {
    const Real odds = div(p, q);
    const Search search = {times_exp(real(1), mul(trials, log_of_one_less(p))), mul(trials, odds), negative(odds)};
    setup.rare.search = search;
  }
  if (in_any_lane(is_false(is_searched(setup.rare)))) {
    const Real total = add(trials, real(2));
    const Real divisor = mul(add(trials, real(1)), mul(p, q));
    setup.rare.hat = hat_of(trials, p, mul(setup.rare.mean, q), p, mul(mul(divisor, divisor), total));
    const Real per_both = reciprocal_ordinary(mul(total, mul(p, q)));
    setup.rare.per_mean = mul(per_both, q);
    setup.per_other_mean = mul(per_both, p);
    setup.total_error = stirling_error(total);
  }
  return setup;
}

/// With x = k + 1, y = trials - k + 1 and their total N, the mass is Gamma(N) p^k q^(y-1) / ((N-1) Gamma(x) Gamma(y)).
WARPDICE_FORMULA Attempt binomial_hat_attempt(BinomialSetup setup, Noise noise) {
  const HatPoint point = hat_point(setup.rare.hat, noise.word[0]);
  const Real x = add(magnitude(point.count), real(1));
  const Real y = add(magnitude(sub(setup.trials, point.count)), real(1));
  const Real gap = fma(add(setup.trials, real(2)), negative(setup.p), x);
  const Real deviances = add(deviance(x, gap, setup.rare.per_mean), deviance(y, negative(gap), setup.per_other_mean));
  const Real deficit = add(deviances, sub(add(stirling_error(x), stirling_error(y)), setup.total_error));
  const Attempt attempt = {point.count, both(less(real(-1), point.count),
                                             hat_accepts(setup.rare.hat, point, noise.word[1], mul(x, y), deficit))};
  return attempt;
}

WARPDICE_FORMULA Real binomial_from_count(BinomialSetup setup, Real rare_count) {
  return choose(less(real(0), setup.counts_failures), sub(setup.trials, rare_count), rare_count);
}

WARPDICE_FORMULA Attempt binomial_attempt(BinomialSetup setup, Noise noise) {
  Attempt attempt = search_attempt(setup.rare.search, noise.word[0], is_searched(setup.rare));
  if (in_any_lane(is_false(is_searched(setup.rare)))) {
    attempt = choose_attempt(is_searched(setup.rare), attempt, binomial_hat_attempt(setup, noise));
  }
  attempt.accepted = both(attempt.accepted, is_false(less(setup.trials, attempt.value)));
  attempt.value = binomial_from_count(setup, attempt.value);
  return attempt;
}

WARPDICE_FORMULA CountSetup binomial_search(BinomialSetup setup) { return setup.rare; }

/// The mean that decides whether to search. It must be the one that binomial_setup finds.
WARPDICE_FORMULA Real binomial_search_mean(Parameters parameters) {
  return mul(parameters.first,
             choose(less(real(0.5), parameters.second), sub(real(1), parameters.second), parameters.second));
}
