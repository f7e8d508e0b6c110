// The randomness that samplers are made from, and what every sampler has in common.
//
// A sampler is a few functions, none of which branches:
//   valid(parameters)      whether it takes them
//   setup(parameters)      what it computes once for each set of valid parameters
//   value(setup, noise)    the value, if it never rejects; or else
//   attempt(setup, noise)  a value, and whether it is accepted; and perhaps
//   screen(setup, noise)   the same value with a cheaper test, which accepts nearly as much and nothing else
// It may have a shortcut: a cheaper sampler with the same bits where has_shortcut(setup) holds.
//
// From f32.inc or f64.inc:
//   kNormalBound, kExponentialBound  no standard normal or exponential value is larger in size
//   kSmallestScale                   the least scale that samplers take, safely above the subnormals
//   kOrdinaryScale                   from here up, no normal or unboosted gamma value can be subnormal

struct Parameters {
  Real first, second;
};

/// The independent inputs of one attempt at one value. Each is a sub-draw with a key of its own.
struct Noise {
  Real normal[1];
  Word word[1];
};

struct Attempt {
  Real value;
  Mask accepted;
};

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
