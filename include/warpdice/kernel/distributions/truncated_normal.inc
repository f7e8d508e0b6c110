/* [distribution]
id = 11
summary = "A normal distribution cut off outside [low, high], however far out that interval lies."
result = "real"
parameters = [
  {name = "loc", default = 0, domain = "finite", doc = "The mean before the cut."},
  {name = "scale", default = 1, domain = "scale", doc = "The standard deviation before the cut."},
  {name = "low", default = -inf, domain = "extended", doc = "The lower end, in the units of the values."},
  {name = "high", default = inf, domain = "extended", doc = "The upper end, in the units of the values."},
]
constraint = """
in {type}, the interval must be at least 1e-18 scales wide, within 1e18 scales of loc, and clear of overflow"""
support = "[low, high]"
method = "rejection"
noise = {words = 2}
range = "the interval is at least 1e-18 scales wide, and within 1e18 scales of `loc`"
algorithm = "Robert (1995)"
reference = "truncated_normal_distribution(loc, scale, low, high)"
derivatives = [
  "truncated_normal_by(0, loc, scale, low, high, x)",
  "truncated_normal_by(1, loc, scale, low, high, x)",
  "truncated_normal_by(2, loc, scale, low, high, x)",
  "truncated_normal_by(3, loc, scale, low, high, x)",
]
test_cases = [[1, 2, -2, 6], [1, 2, -50, -20]]
benchmark = [[0, 1, 3, inf]]
*/

// A wide interval around loc takes normal values until one is inside. Any other starts from its end nearer to loc,
// and takes an exponential distance, cut off at the other end: Robert, "Simulation of truncated normal variables"
// (1995). Nothing there depends on the normal's tail mass, which would underflow. Over 65% of attempts are accepted.

typedef struct {
  Real low, high;
  Real origin, step;          // the value is origin + step * (a normal value, or the distance)
  Real lowest, highest;       // the ends, in standard deviations from loc
  Real mean_distance;         // 1 / the exponential's rate, or 0 if normal values are taken
  Real peak;                  // the distance that is always accepted
  Real minus_inside, beyond;  // the exponential's mass on either side of the cut
} TruncatedSetup;

/// How many standard deviations lie between two points, kept small enough to square.
WARPDICE_FORMULA Real deviations(Real from, Real to, Real scale) {
  return maximum(minimum(flush(div(flush(sub(flush(to), flush(from))), scale)), real(2e18)), real(-2e18));
}

WARPDICE_FORMULA TruncatedSetup truncated_normal_setup(Parameters parameters) {
  const Real scale = parameters.second;
  TruncatedSetup setup;
  setup.low = flush(parameters.third);
  setup.high = flush(parameters.fourth);
  setup.lowest = deviations(parameters.first, setup.low, scale);
  setup.highest = deviations(parameters.first, setup.high, scale);
  const Real width = minimum(deviations(setup.low, setup.high, scale), real(100));
  // Far from loc, both ends may round to the same number of deviations.
  const Mask from_high = either(less(magnitude(setup.highest), magnitude(setup.lowest)), less(setup.highest, real(0)));
  const Real start = choose(from_high, negative(setup.highest), setup.lowest);
  const Mask takes_normals = both(less(start, real(-0.47)), less(real(2.5), width));
  setup.origin = choose(takes_normals, flush(parameters.first), choose(from_high, setup.high, setup.low));
  setup.step = choose(both(from_high, is_false(takes_normals)), negative(scale), scale);

  // Robert's best rate, moved into a narrow interval, and kept above zero.
  const Real near = maximum(start, real(-2));
  const Real best = div(real(2), add(near, sqrt(fma(near, near, real(4)))));
  setup.peak = maximum(minimum(best, mul(width, real(0.5))), sub(real(0x1p-10), near));
  const Real rate = add(near, setup.peak);
  setup.mean_distance = choose(takes_normals, real(0), div(real(1), rate));
  setup.minus_inside = exp_minus_one(negative(mul(rate, width)));
  setup.beyond = times_exp(real(1), negative(mul(rate, width)));
  return setup;
}

WARPDICE_FORMULA Mask truncated_normal_valid(Parameters parameters) {
  const Real low = flush(parameters.third);
  const Real high = flush(parameters.fourth);
  const Mask has_ends = both(is_false(either(is_nan(parameters.third), is_nan(parameters.fourth))), less(low, high));
  Parameters from_mode = parameters;
  from_mode.first = minimum(maximum(flush(parameters.first), low), high);
  const Mask fits =
      both(is_scale(parameters.second), both(normal_valid(parameters), spread_fits(from_mode, kExponentialBound)));
  const Mask is_near = less(magnitude(deviations(parameters.first, from_mode.first, parameters.second)), real(1.01e18));
  return both(both(has_ends, fits), both(is_near, less(real(0.99e-18), deviations(low, high, parameters.second))));
}

WARPDICE_FORMULA Attempt truncated_distance(TruncatedSetup setup, Noise noise) {
  // ln(1 - u * inside), from u where that is small and from 1 - u where it is not.
  const Real rest = fma(negative(setup.minus_inside), open_unit(~noise.word[0]), setup.beyond);
  const Real log_rest = log_of_split(split_one_plus(mul(open_unit(noise.word[0]), setup.minus_inside), rest));
  const Real distance = mul(negative(log_rest), setup.mean_distance);
  const Real from_peak = sub(distance, setup.peak);
  const Real probability = times_exp(real(1), mul(mul(from_peak, from_peak), real(-0.5)));
  const Attempt attempt = {distance, less(open_unit(noise.word[1]), probability)};
  return attempt;
}

WARPDICE_FORMULA Attempt truncated_normal_attempt(TruncatedSetup setup, Noise noise) {
  const Mask takes_distance = less(real(0), setup.mean_distance);
  Attempt attempt = {real(0), takes_distance};
  if (in_any_lane(takes_distance)) {
    attempt = truncated_distance(setup, noise);
  }
  if (in_any_lane(is_false(takes_distance))) {
    const Real z = box_muller(noise.word[0], noise.word[1]).second;
    const Attempt normal = {z, both(less(setup.lowest, z), less(z, setup.highest))};
    attempt = choose_attempt(takes_distance, attempt, normal);
  }
  // Rounding alone could pass an end.
  attempt.value = minimum(maximum(flush(fma(attempt.value, setup.step, setup.origin)), setup.low), setup.high);
  return attempt;
}
