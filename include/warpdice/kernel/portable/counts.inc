// What the samplers of counts share, in f64: inversion by a search for small means, and a rejection hat for the rest.

WARPDICE_CONSTANT Scalar kLargestCount = 1e15;
WARPDICE_CONSTANT Scalar kMinMeanForHat = 32;
/// Further out lies less than 1e-30 of the mass.
WARPDICE_CONSTANT int kLongestSearch = 128;
WARPDICE_CONSTANT Scalar kLargestNarrowCount = 2147483647;

/// Whether x is an integer from 0 to `max_value`, which is below 2^51.
WARPDICE_FORMULA Mask is_count(Real x, Real max_value) {
  return both(is_up_to(x, max_value), equal(as_word(nearest_integer(x)), as_word(x) & ~kSignBit));
}

/// A wide count is one that may have more digits than a Real. It travels in the bits of one, with the sign bit set to
/// tell it from the NaN that marks bad parameters.
WARPDICE_FORMULA Real as_wide_count(Word count) { return as_real(count | kSignBit); }

/// The integer nearest to x, for x from -0.5 to 2^51.
WARPDICE_FORMULA Word nearest_count(Real x) {
  return as_word(add(x, broadcast(kRoundingShift))) - as_word(broadcast(kRoundingShift));
}

/// The integer part of x, for x from 0 to 2^51.
WARPDICE_FORMULA Real integer_part(Real x) {
  const Real nearest = nearest_integer(x);
  return choose(less(x, nearest), sub(nearest, real(1)), nearest);
}

/// The integer part of x, for x below 2^63, but with the 12 bits that leading_unit leaves over as its last 12. Where
/// the mass hardly changes within 4096 values, they stand in for the digits that x lacks.
WARPDICE_FORMULA Word coarse_count(Real x, Word word) {
  return (nearest_count(integer_part(mul(x, real(0x1p-12)))) << 12) | (word & constant_word(4095));
}

/// From the word's top bits, so that the upper half of a word nearly always decides a search.
WARPDICE_FORMULA Real leading_unit(Word word) { return open_unit(word >> 12); }

/// mass(k + 1) = mass(k) (start + slope k) / (k + 1)
typedef struct {
  Real first_mass, start, slope;
} Search;

/// Inversion. Both sides of the comparison carry a factor k!, which spares every division.
WARPDICE_FORMULA Attempt search_attempt(Search search, Word word, Mask wanted) {
  if (!in_any_lane(wanted)) {
    const Attempt none = {real(0), always()};
    return none;
  }
  Real rest = leading_unit(word);
  Real mass = search.first_mass;
  Real k = real(0);
  Real count = real(0);
  Mask going = both(wanted, less(mass, rest));
  for (int step = 0; step < kLongestSearch && in_any_lane(going); ++step) {
    const Real ratio = fma(search.slope, k, search.start);
    k = add(k, real(1));
    count = choose(going, k, count);
    rest = mul(sub(rest, mass), k);
    mass = mul(mass, ratio);
    going = both(going, less(mass, rest));
  }
  // Rounding may leave the sum of the masses just short of the uniform, and then the search runs to its end.
  const Attempt attempt = {count, less(count, real(kLongestSearch))};
  return attempt;
}

/// Transformed rejection, with the constants of Hörmann, "The generation of binomial random variates" (1993).
/// Poisson is its case p = 0. His test is put against the mass itself, and a test checks that the hat covers that.
typedef struct {
  Real a, b;
  Real integer, fraction;  // of the mean
  Real weight;             // see hat_accepts
} Hat;

/// `squared_divisor` is the square of what the mass has below the line.
WARPDICE_FORMULA Hat hat_of(Real trials, Real p, Real variance, Real skew_p, Real squared_divisor) {
  Hat hat;
  hat.b = fma(broadcast(WARPDICE_TERM(2.53)), sqrt_ordinary(variance), broadcast(WARPDICE_TERM(1.15)));
  hat.a = fma(broadcast(WARPDICE_TERM(0.0248)), hat.b,
              fma(broadcast(WARPDICE_TERM(0.01)), skew_p, broadcast(WARPDICE_TERM(-0.0873))));
  hat.integer = nearest_integer(mul(trials, p));
  hat.fraction = fma(trials, p, negative(hat.integer));
  const Real height = fma(broadcast(WARPDICE_TERM(2.83)), hat.b, broadcast(WARPDICE_TERM(5.1)));
  hat.weight = mul(mul(height, height), squared_divisor);
  return hat;
}

typedef struct {
  Real count;
  Real stretch;  // b times the count's derivative by the uniform
} HatPoint;

WARPDICE_FORMULA HatPoint hat_point(Hat hat, Word word) {
  const Real u = sub(leading_unit(word), real(0.5));
  const Real steepness = reciprocal_ordinary(sub(real(0.5), magnitude(u)));
  const Real lean = mul(hat.a, steepness);
  const Real offset = fma(fma(lean, real(2), hat.b), u, hat.fraction);
  const HatPoint point = {add(hat.integer, nearest_integer(offset)), mul(hat.b, fma(lean, steepness, hat.b))};
  return point;
}

/// For a mass of sqrt(product / (2 pi squared_divisor)) e^-deficit. Squaring both sides spares a root and a division.
WARPDICE_FORMULA Mask hat_accepts(Hat hat, HatPoint point, Word word, Real product, Real deficit) {
  const Real v = leading_unit(word);
  const Real room = times_exp(mul(mul(point.stretch, point.stretch), product), mul(deficit, real(-2)));
  return less(mul(mul(v, v), hat.weight), room);
}

/// ln(Gamma(x)) less Stirling's formula. It is within 1e-16 from x = 16; below that the mass is under 1e-3, and the
/// error times the mass stays below 1e-16.
WARPDICE_FORMULA Real stirling_error(Real x) {
  const Real r = reciprocal_ordinary(x);
  const Real square = mul(r, r);
  Real sum = fma(broadcast(WARPDICE_TERM(1.0 / 1188)), square, broadcast(WARPDICE_TERM(-1.0 / 1680)));
  sum = fma(sum, square, broadcast(WARPDICE_TERM(1.0 / 1260)));
  sum = fma(sum, square, broadcast(WARPDICE_TERM(-1.0 / 360)));
  return mul(fma(sum, square, broadcast(WARPDICE_TERM(1.0 / 12))), r);
}

/// x ln(x / mean) - gap, for gap = x - mean, without cancellation: Loader, "Fast and accurate computation of
/// binomial probabilities" (2000).
WARPDICE_FORMULA Real deviance(Real x, Real gap, Real per_mean) {
  const Real t = mul(gap, per_mean);
  const Real ratio = mul(x, per_mean);
  const LogArgument split = split_one_plus(t, ratio);
  const Real tail = log_tail(split.fraction);
  const Real series = fma(
      fma(fma(ratio, tail, broadcast(WARPDICE_TERM(1.0 / 3))), t, broadcast(WARPDICE_TERM(-1.0 / 6))), t, real(0.5));
  return choose(equal(split.exponent, constant_word(0)), mul(mul(gap, t), series),
                fma(x, log_with_tail(split, tail), negative(gap)));
}

/// What a sampler knows of the method that it does not use stays zero.
typedef struct {
  Real mean;
  Search search;
  Hat hat;
  Real per_mean;
} CountSetup;

WARPDICE_FORMULA CountSetup count_setup(Real mean) {
  const Real zero = real(0);
  const CountSetup setup = {mean, {zero, zero, zero}, {zero, zero, zero, zero, zero}, zero};
  return setup;
}

WARPDICE_FORMULA Mask is_searched(CountSetup setup) { return less(setup.mean, broadcast(kMinMeanForHat)); }
