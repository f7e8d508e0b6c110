// Exponential, by inversion. Parameters: (unused), scale. Noise: one word.

WARPDICE_FORMULA Real exponential_setup(struct Parameters parameters) { return sub(real(0), parameters.second); }

WARPDICE_FORMULA Mask exponential_valid(struct Parameters parameters) {
  const Real largest = mul(parameters.second, constant(kExponentialBound));
  return both(is_at_least(parameters.second, constant(kSmallestScale)), is_finite(largest));
}

WARPDICE_FORMULA Real exponential_value(Real minus_scale, struct Noise noise) {
  // ln(1 - u). Where 1 - u is rounded, u itself keeps the small values precise.
  const Real complement = open_unit(~noise.word[0]);
  const struct LogArgument split =
      kOpenUnitIsExact ? split_for_log(complement) : split_one_plus(sub(real(0), open_unit(noise.word[0])), complement);
  return flush(mul(log_of_split(split), minus_scale));
}
