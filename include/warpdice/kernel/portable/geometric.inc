// Geometric: the trials up to and with the first success, by inversion. Parameter: p. Noise: one word.

/// Below these, the uniform could not tell neighbouring values apart well, or a value might not fit.
WARPDICE_CONSTANT Scalar kLeastSuccess = 1e-12;
WARPDICE_CONSTANT Scalar kLeastNarrowSuccess = 2e-8;

WARPDICE_FORMULA Mask geometric_valid(struct Parameters parameters) {
  return both(is_at_least(parameters.first, limit_for_type(parameters, kLeastNarrowSuccess, kLeastSuccess)),
              is_from_zero_to(parameters.first, real(1)));
}

WARPDICE_FORMULA Real geometric_setup(struct Parameters parameters) {
  return choose(less(parameters.first, real(1)), div(real(1), log_of_one_less(parameters.first)), real(0));
}

WARPDICE_FORMULA Real geometric_value(Real per_log_failure, struct Noise noise) {
  return add(nearest_whole(fma(log_positive(leading_unit(noise.word[0])), per_log_failure, real(-0.5))), real(1));
}
