// The random inputs that samplers are made from, and the types and helpers that all of them share.
// docs/adding-a-distribution.md describes the functions that make up a sampler.
//
// From f32.inc or f64.inc:
//   kNormalBound and the like        no standard value of that kind is larger in size
//   kMinDegrees                      with fewer, a value of Student's t could overflow; so could Pareto's with less
//   kMinDenominatorDegrees           the same for a value of F
//   kPiHigh, kPiLow                  pi rounded down, and the rest of it
//   kSmallestScale                   the least scale that samplers take, safely above the subnormals
//   kOrdinaryScale                   from here up, no normal or unboosted gamma value can be subnormal

typedef struct {
  Real first, second, third, fourth;
} Parameters;

/// The independent inputs of one attempt at one value. Each is a sub-draw with a key of its own.
typedef struct {
  Real normal[3];
  Word word[4];
} Noise;

typedef struct {
  Real value;
  Mask accepted;
} Attempt;

/// The values that the stages of a compound sampler have drawn so far.
typedef struct {
  Real value[3];
} Stages;

/// A compound sampler computes nothing in advance.
WARPDICE_FORMULA Parameters compound_setup(Parameters parameters) { return parameters; }

WARPDICE_FORMULA Attempt choose_attempt(Mask condition, Attempt if_true, Attempt if_false) {
  const Attempt attempt = {choose(condition, if_true.value, if_false.value),
                           either(both(condition, if_true.accepted), both(is_false(condition), if_false.accepted))};
  return attempt;
}

WARPDICE_FORMULA Mask is_scale(Real x) { return is_at_least(x, broadcast(kSmallestScale)); }

/// Minus zero does not count, as in NumPy.
WARPDICE_FORMULA Mask is_plus_zero(Real x) { return equal(as_word(x), constant_word(0)); }

WARPDICE_FORMULA Mask is_scale_or_zero(Real x) { return either(is_scale(x), is_plus_zero(x)); }

/// Whether x is from kSmallestScale to kLargestShape, so that its reciprocal is a scale too.
WARPDICE_FORMULA Mask is_shape(Real x) { return both(is_scale(x), is_false(less(broadcast(kLargestShape), x))); }

/// Whether x is from 0 to `max_value`, which is finite and not negative. It compares the bits as unsigned, so no
/// negative number passes but minus zero.
WARPDICE_FORMULA Mask is_up_to(Real x, Real max_value) {
  return either(less_signed(as_word(x) ^ kSignBit, (as_word(max_value) | kSignBit) + 1U),
                equal(as_word(x), constant_word(kSignBit)));
}

/// The setup of a sampler whose parameters are a location and a scale.
WARPDICE_FORMULA Parameters location_scale_setup(Parameters parameters) {
  parameters.first = flush(parameters.first);
  return parameters;
}

/// For the parameters loc and scale: whether values up to `bound` scales from loc are finite.
WARPDICE_FORMULA Mask spread_fits(Parameters parameters, Scalar bound) {
  return both(is_scale_or_zero(parameters.second),
              is_finite(fma(parameters.second, broadcast(bound), magnitude(parameters.first))));
}

/// In [0, 1), from as many of the word's top bits as the precision has.
WARPDICE_FORMULA Real to_unit(Word word) {
  return mul(to_real(word >> (kWordBits - kMantissaBits - 1)), broadcast(kHalfEpsilon));
}

/// ln(1 - u) for the word's uniform u. Where 1 - u is rounded, u itself keeps the small values precise.
WARPDICE_FORMULA Real log_of_complement(Word word) {
  const Real complement = open_unit(~word);
  return log_of_split(kOpenUnitIsExact ? split_for_log(complement)
                                       : split_one_plus(negative(open_unit(word)), complement));
}

typedef struct {
  Real first, second;
} NormalPair;

/// gaussian_radius(open_unit(word)). In f32 it takes one operation less, which in f64 would not repay the constants.
WARPDICE_FORMULA Real radius_of_word(Word word) {
  if (kWordBits == 64) {
    return gaussian_radius(open_unit(word));
  }
  // `scale` is the power of two that takes half the uniform to 1 + f. Its exponent field is 128 less the uniform's
  // exponent, and that bias multiplies without rounding.
  const Real halved = fma(to_real(word & ~kSignBit), real(0x1.fffffep-33), real(0x1p-33));
  const Word scale =
      (constant_word(kOneBits + kRootHalfBits + kSmallestNormalBits - 1U) - as_word(halved)) & kInfinityBits;
  const Real whole = fma(exponent_value(scale), broadcast(2 * kLn2High * kExponentUnit), broadcast(-256 * kLn2High));
  return radius_of_parts(whole, fma(halved, as_real(scale), real(-1)));
}

/// Two independent standard normal values, by Box and Muller (1958). Neither is ever zero.
WARPDICE_FORMULA NormalPair box_muller(Word radius_word, Word angle_word) {
  const Real radius = radius_of_word(radius_word);
  // The angle covers half a turn. The top bit, which the radius does not use, picks the half.
  const Real angle = open_signed_unit(angle_word);
  const Real cosine = flip_sign(quarter_sine(sub(real(1), magnitude(angle))), radius_word);
  const NormalPair pair = {mul(radius, cosine), mul(radius, quarter_sine(angle))};
  return pair;
}
