// Laplace: an exponential value with a random sign. Parameters: loc, scale. Noise: one word.

WARPDICE_FORMULA Mask laplace_valid(struct Parameters parameters) { return spread_fits(parameters, kExponentialBound); }

WARPDICE_FORMULA Real laplace_value(struct Parameters setup, struct Noise noise) {
  return flush(fma(flip_sign(log_of_complement(noise.word[0]), noise.word[0]), setup.second, setup.first));
}
