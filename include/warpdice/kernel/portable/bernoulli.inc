// Bernoulli's parameter p. The sampler is in picks.inc.

WARPDICE_FORMULA Mask bernoulli_valid(struct Parameters parameters) {
  return is_from_zero_to(parameters.first, real(1));
}

/// For one lane.
WARPDICE_FORMULA uint64_t bernoulli_setup(struct Parameters parameters) {
  return bernoulli_valid(parameters) ? (uint64_t)mul(flush(parameters.first), real(0x1p63)) : 0;
}
