/* [distribution]
id = 45
summary = "The hypergeometric distribution: the number of good items in a sample taken without replacement."
result = "integer"
parameters = [
  {name = "ngood", domain = "count", max = ["kLargestNarrowCount", "kLargestCount"], doc = "The good items."},
  {name = "nbad", domain = "count", max = "kLargestCount", doc = "The bad items."},
  {name = "nsample", domain = "count", max = "kLargestCount", doc = "The items in the sample."},
]
constraint = "ngood + nbad must be from nsample to 1e15"
method = "rejection"
noise = {words = 2}
range = "up to 2^31 - 1 good items or 1e15, and 1e15 items in all"
algorithm = "a search, or the hat of Hörmann (1993)"
reference = "hypergeometric_distribution(ngood, nbad, nsample)"
test_cases = [[30, 20, 12], [200, 3000, 2900], [900, 700, 400]]
benchmark = [[30, 20, 12], [9000, 7000, 4000]]
*/

// The sampler counts the rarer kind of item, in the sample or in the rest, whichever is smaller. The distribution is
// the same if those two numbers change places, so they are called `few` and `many`. Then the items fall into four
// cells, of k, few - k, many - k and others + k.

typedef struct {
  Real few, many, others;
  Real mean;
  Real origin, direction;  // the value is origin + direction k
  Real first_mass, per_others;
  Hat hat;
  Real centre, centre_rest;  // what the first cell plus 1 is expected to be, in two parts
  Real per_expected[4];
} HypergeometricSetup;

WARPDICE_FORMULA Mask hypergeometric_valid(Parameters parameters) {
  const Real total = add(parameters.first, parameters.second);
  const Real largest = broadcast(kLargestCount);
  return both(both(is_count(parameters.first, largest), is_count(parameters.second, largest)),
              both(is_count(parameters.third, total), is_up_to(total, largest)));
}

WARPDICE_FORMULA Mask hypergeometric_fits_i32(Parameters parameters) {
  return is_up_to(parameters.first, broadcast(kLargestNarrowCount));
}

/// The mass of k = 0, by Stirling's series where every factorial is large, and otherwise as a product.
WARPDICE_FORMULA Real empty_cell_mass(HypergeometricSetup setup, Real total, Mask wanted) {
  // Where `others` is this small, a mean that is searched leaves at most 80 factors.
  const int max_factors = 80;
  const Mask is_product = less(minimum(setup.few, setup.others), real(16));
  const Real unit = reciprocal_ordinary(add(total, real(1)));
  Real above = real(1);
  Real below = real(1);
  Real k = real(0);
  Mask going = both(both(wanted, is_product), less(k, setup.few));
  for (int step = 0; step < max_factors && in_any_lane(going); ++step) {
    const Real left = sub(total, k);
    above = choose(going, mul(above, mul(sub(left, setup.many), unit)), above);
    below = choose(going, mul(below, mul(left, unit)), below);
    k = add(k, real(1));
    going = both(going, less(k, setup.few));
  }
  Real mass = div(above, below);
  if (in_any_lane(both(wanted, is_false(is_product)))) {
    const Real a = add(sub(total, setup.few), real(1));
    const Real b = add(sub(total, setup.many), real(1));
    const Real c = add(setup.others, real(1));
    const Real margins =
        fma(setup.many, log_of_one_less(mul(setup.few, unit)), mul(setup.few, log_of_one_less(mul(setup.many, unit))));
    const Real corner = log_of_one_less(div(mul(setup.few, setup.many), mul(a, b)));
    const Real errors =
        sub(add(stirling_error(a), stirling_error(b)), add(stirling_error(c), stirling_error(add(total, real(1)))));
    mass = choose(is_product, mass, times_exp(real(1), add(fma(sub(real(0.5), c), corner, margins), errors)));
  }
  return mass;
}

/// The mass is proportional to 1 over the product of the cells' factorials. With 1 added to each cell, Loader's form
/// of it has a deviance from each cell's expected value. The margins' Stirling errors are left out, which lowers every
/// mass alike by at most 0.5%.
WARPDICE_FORMULA HypergeometricSetup with_hat(HypergeometricSetup setup, Real total) {
  const Real grown = add(total, real(4));
  const Real row = add(setup.few, real(2));
  const Real column = add(setup.many, real(2));
  const Real other_row = sub(grown, row);
  const Real other_column = sub(grown, column);
  const Real product = mul(row, column);
  setup.centre = div(product, grown);
  setup.centre_rest = div(add(fma(negative(setup.centre), grown, product), fma(row, column, negative(product))), grown);
  const Real margins = mul(product, mul(other_row, other_column));
  const Real per_margins = div(grown, margins);
  setup.per_expected[0] = mul(per_margins, mul(other_row, other_column));
  setup.per_expected[1] = mul(per_margins, mul(other_row, column));
  setup.per_expected[2] = mul(per_margins, mul(row, other_column));
  setup.per_expected[3] = mul(per_margins, product);

  const Real one = real(1);
  const Real ends = div(mul(mul(sub(row, one), sub(column, one)), mul(sub(other_row, one), sub(other_column, one))),
                        mul(mul(add(total, one), add(total, real(2))), add(total, real(3))));
  const Real unit = reciprocal_ordinary(maximum(total, one));
  const Real p = mul(setup.few, unit);
  const Real q = mul(setup.many, unit);
  const Real variance = div(mul(mul(setup.mean, sub(one, p)), sub(total, setup.many)), sub(total, one));
  // The binomial distribution with this p has the same variance and skewness.
  const Real skew_p = fma(mul(p, q), real(-2), add(p, q));
  setup.hat = hat_of(setup.mean, one, variance, skew_p, div(mul(ends, ends), per_margins));
  return setup;
}

WARPDICE_FORMULA Mask is_searched_urn(HypergeometricSetup setup) { return less(setup.mean, broadcast(kMinMeanForHat)); }

WARPDICE_FORMULA HypergeometricSetup hypergeometric_setup(Parameters parameters) {
  const Real zero = real(0);
  const Real good = flush(parameters.first);
  const Real bad = flush(parameters.second);
  const Real sample = flush(parameters.third);
  const Real total = add(good, bad);
  const Real rare = minimum(good, bad);
  const Real part = minimum(sample, sub(total, sample));
  HypergeometricSetup setup = {minimum(rare, part),
                               maximum(rare, part),
                               sub(sub(total, rare), part),
                               div(mul(rare, part), maximum(total, real(1))),
                               zero,
                               zero,
                               zero,
                               zero,
                               {zero, zero, zero, zero, zero},
                               zero,
                               zero,
                               {zero, zero, zero, zero}};
  const Mask counts_rest = less(part, sample);
  const Mask counts_bad = less(bad, good);
  const Real rare_origin = choose(counts_rest, rare, zero);
  const Real rare_direction = choose(counts_rest, real(-1), real(1));
  setup.origin = choose(counts_bad, sub(sample, rare_origin), rare_origin);
  setup.direction = choose(counts_bad, negative(rare_direction), rare_direction);
  if (in_any_lane(is_searched_urn(setup))) {
    setup.first_mass = empty_cell_mass(setup, total, is_searched_urn(setup));
    setup.per_others = reciprocal_ordinary(add(setup.others, real(1)));
  }
  if (in_any_lane(is_false(is_searched_urn(setup)))) {
    setup = with_hat(setup, total);
  }
  return setup;
}

/// Inversion, as in search_attempt, with mass(k + 1) = mass(k) (few - k) (many - k) / ((k + 1) (others + 1 + k)).
WARPDICE_FORMULA Attempt urn_search_attempt(HypergeometricSetup setup, Word word) {
  Real rest = leading_unit(word);
  Real mass = setup.first_mass;
  Real k = real(0);
  Real count = real(0);
  Mask going = both(is_searched_urn(setup), less(mass, rest));
  for (int step = 0; step < kLongestSearch && in_any_lane(going); ++step) {
    const Real above = mul(mul(sub(setup.few, k), sub(setup.many, k)), setup.per_others);
    const Real below = fma(k, setup.per_others, real(1));
    k = add(k, real(1));
    count = choose(going, k, count);
    rest = mul(sub(rest, mass), mul(k, below));
    mass = mul(mass, above);
    going = both(going, less(mass, rest));
  }
  const Attempt attempt = {count, less(count, real(kLongestSearch))};
  return attempt;
}

WARPDICE_FORMULA Real cell_deficit(Real x, Real gap, Real per_expected) {
  return add(deviance(x, gap, per_expected), stirling_error(x));
}

WARPDICE_FORMULA Attempt urn_hat_attempt(HypergeometricSetup setup, Noise noise) {
  const HatPoint point = hat_point(setup.hat, noise.word[0]);
  const Real k = minimum(magnitude(point.count), setup.few);
  const Real first = add(k, real(1));
  const Real second = add(sub(setup.few, k), real(1));
  const Real third = add(sub(setup.many, k), real(1));
  const Real fourth = add(setup.others, first);
  const Real gap = sub(sub(first, setup.centre), setup.centre_rest);
  const Real deficit = add(
      add(cell_deficit(first, gap, setup.per_expected[0]), cell_deficit(second, negative(gap), setup.per_expected[1])),
      add(cell_deficit(third, negative(gap), setup.per_expected[2]), cell_deficit(fourth, gap, setup.per_expected[3])));
  const Mask is_under =
      hat_accepts(setup.hat, point, noise.word[1], mul(mul(first, second), mul(third, fourth)), deficit);
  const Attempt attempt = {point.count, both(less(real(-1), point.count), is_under)};
  return attempt;
}

WARPDICE_FORMULA Attempt hypergeometric_attempt(HypergeometricSetup setup, Noise noise) {
  Attempt attempt = urn_search_attempt(setup, noise.word[0]);
  if (in_any_lane(is_false(is_searched_urn(setup)))) {
    attempt = choose_attempt(is_searched_urn(setup), attempt, urn_hat_attempt(setup, noise));
  }
  attempt.accepted = both(attempt.accepted, is_false(less(setup.few, attempt.value)));
  attempt.value = fma(attempt.value, setup.direction, setup.origin);
  return attempt;
}
