// The randomness that samplers are made from, and what every sampler has in common.
//
// A sampler is a few functions. They branch only on in_any_lane, to pass over work whose results no lane takes:
//   valid(parameters)      whether it takes them
//   setup(parameters)      what it computes once for each set of valid parameters
//   value(setup, noise)    the value, if it never rejects; or else
//   attempt(setup, noise)  a value, and whether it is accepted; and perhaps
//   screen(setup, noise)   the same value with a cheaper test, which accepts nearly as much and nothing else
// It may have a shortcut: a cheaper sampler with the same bits where has_shortcut(setup) holds.
//
// From f32.inc or f64.inc:
//   kNormalBound and the like        no standard value of that kind is larger in size
//   kFewestDegrees                   with fewer, a value of Student's t could overflow
//   kSmallestScale                   the least scale that samplers take, safely above the subnormals
//   kOrdinaryScale                   from here up, no normal or unboosted gamma value can be subnormal

struct Parameters {
  Real first, second, third, fourth;
};

/// The independent inputs of one attempt at one value. Each is a sub-draw with a key of its own.
struct Noise {
  Real normal[2];
  Word word[2];
};

struct Attempt {
  Real value;
  Mask accepted;
};

WARPDICE_FORMULA struct Attempt choose_attempt(Mask condition, struct Attempt if_true, struct Attempt if_false) {
  const struct Attempt attempt = {
      choose(condition, if_true.value, if_false.value),
      either(both(condition, if_true.accepted), both(is_false(condition), if_false.accepted))};
  return attempt;
}

WARPDICE_FORMULA Mask is_scale(Real x) { return is_at_least(x, broadcast(kSmallestScale)); }

/// For the parameters loc and scale: whether values up to `bound` scales from loc are finite.
WARPDICE_FORMULA Mask spread_fits(struct Parameters parameters, Scalar bound) {
  return both(is_scale(parameters.second),
              is_finite(fma(parameters.second, broadcast(bound), magnitude(parameters.first))));
}

/// ln(1 - u) for the word's uniform u. Where 1 - u is rounded, u itself keeps the small values precise.
WARPDICE_FORMULA Real log_of_complement(Word word) {
  const Real complement = open_unit(~word);
  return log_of_split(kOpenUnitIsExact ? split_for_log(complement)
                                       : split_one_plus(negative(open_unit(word)), complement));
}

struct NormalPair {
  Real first, second;
};

/// Two independent standard normal values, by Box and Muller (1958). Neither is ever zero.
WARPDICE_FORMULA struct NormalPair box_muller(Word radius_word, Word angle_word) {
  const Real radius = gaussian_radius(open_unit(radius_word));
  // The angle covers half a turn. The top bit, which the radius does not use, picks the half.
  const Real angle = open_signed_unit(angle_word);
  const Real cosine = flip_sign(quarter_sine(sub(real(1), magnitude(angle))), radius_word);
  const struct NormalPair pair = {mul(radius, cosine), mul(radius, quarter_sine(angle))};
  return pair;
}
