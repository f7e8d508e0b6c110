// Lognormal. Parameters: the mean and sigma of its logarithm. Noise: one normal.

WARPDICE_FORMULA Mask lognormal_valid(struct Parameters parameters) {
  const Real largest_log = fma(parameters.second, broadcast(kNormalBound), parameters.first);
  return both(normal_valid(parameters), less(largest_log, broadcast(kHighestExpArgument)));
}

WARPDICE_FORMULA Real lognormal_value(struct Parameters setup, struct Noise noise) {
  return times_exp(real(1), normal_shortcut_value(setup, noise));
}
