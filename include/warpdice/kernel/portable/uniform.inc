// Uniform on [low, high). Parameters: low, high. Noise: one word.

struct UniformSetup {
  Real low, width, below_high;
};

WARPDICE_FORMULA struct UniformSetup uniform_setup(struct Parameters parameters) {
  const Real low = flush(parameters.first);
  const Real high = flush(parameters.second);
  const Real below_positive = flush(as_real(as_word(high) - 1U));
  const Real below_otherwise = as_real((as_word(maximum(magnitude(high), constant(kSmallestNormal))) + 1U) | kSignBit);
  const struct UniformSetup setup = {low, sub(high, low), choose(less(real(0), high), below_positive, below_otherwise)};
  return setup;
}

WARPDICE_FORMULA Mask uniform_valid(struct Parameters parameters) {
  const Mask finite = both(is_finite(parameters.first), is_finite(parameters.second));
  return both(finite, is_at_least(uniform_setup(parameters).width, constant(kSmallestScale)));
}

WARPDICE_FORMULA Real uniform_value(struct UniformSetup setup, struct Noise noise) {
  const Real unit = mul(to_real(noise.word[0] >> (kWordBits - kMantissaBits - 1)), constant(kHalfEpsilon));
  // Rounding alone could reach high.
  return minimum(flush(fma(unit, setup.width, setup.low)), setup.below_high);
}
