// Uniform on [low, high). Parameters: low, high. Noise: one word.

struct UniformSetup {
  Real low, width, below_high;
};

WARPDICE_FORMULA struct UniformSetup uniform_setup(struct Parameters parameters) {
  const Real low = flush(parameters.first);
  const Real high = flush(parameters.second);
  const Real below_positive = flush(as_real(as_word(high) - 1U));
  const Real below_otherwise = as_real((as_word(maximum(magnitude(high), broadcast(kSmallestNormal))) + 1U) | kSignBit);
  const struct UniformSetup setup = {low, sub(high, low), choose(less(real(0), high), below_positive, below_otherwise)};
  return setup;
}

WARPDICE_FORMULA Mask uniform_valid(struct Parameters parameters) {
  const Mask finite = both(is_finite(parameters.first), is_finite(parameters.second));
  return both(finite, is_at_least(uniform_setup(parameters).width, broadcast(kSmallestScale)));
}

/// In [0, 1), from as many of the word's top bits as the precision has.
WARPDICE_FORMULA Real to_unit(Word word) {
  return mul(to_real(word >> (kWordBits - kMantissaBits - 1)), broadcast(kHalfEpsilon));
}

WARPDICE_FORMULA Real uniform_shortcut_value(struct UniformSetup setup, struct Noise noise) {
  return fma(to_unit(noise.word[0]), setup.width, setup.low);
}

/// Where no value needs a flush, and the largest is below high.
WARPDICE_FORMULA Mask uniform_has_shortcut(struct UniformSetup setup) {
  const Mask low_is_ordinary =
      either(equal(as_word(setup.low), constant_word(0)), is_at_least(magnitude(setup.low), broadcast(kOrdinaryScale)));
  const Real largest = fma(broadcast(1 - kHalfEpsilon), setup.width, setup.low);
  return both(both(low_is_ordinary, is_at_least(setup.width, broadcast(kOrdinaryScale))),
              is_false(less(setup.below_high, largest)));
}

WARPDICE_FORMULA Real uniform_value(struct UniformSetup setup, struct Noise noise) {
  // Rounding alone could reach high.
  return minimum(flush(uniform_shortcut_value(setup, noise)), setup.below_high);
}
