// Cauchy, by inversion. Parameters: loc, scale. Noise: one word.

WARPDICE_FORMULA Mask cauchy_valid(struct Parameters parameters) { return spread_fits(parameters, kCauchyBound); }

WARPDICE_FORMULA Real cauchy_value(struct Parameters setup, struct Noise noise) {
  // tan(pi u / 2). The cosine is the sine of 1 - u, which keeps its digits far out in the tail.
  const Real tangent = div(quarter_sine(open_unit(noise.word[0])), quarter_sine(open_unit(~noise.word[0])));
  return flush(fma(flip_sign(tangent, noise.word[0]), setup.second, setup.first));
}
