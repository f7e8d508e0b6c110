// Exponential, by inversion. Parameters: (unused), scale. Noise: one word.

WARPDICE_FORMULA Real exponential_setup(struct Parameters parameters) { return negative(parameters.second); }

WARPDICE_FORMULA Mask exponential_valid(struct Parameters parameters) {
  const Real largest = mul(parameters.second, broadcast(kExponentialBound));
  return both(is_scale(parameters.second), is_finite(largest));
}

WARPDICE_FORMULA Real exponential_value(Real minus_scale, struct Noise noise) {
  return flush(mul(log_of_complement(noise.word[0]), minus_scale));
}
