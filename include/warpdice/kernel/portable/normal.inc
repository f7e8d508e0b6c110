// Normal. Parameters: loc, scale. Noise: one normal.

WARPDICE_FORMULA struct Parameters normal_setup(struct Parameters parameters) {
  parameters.first = flush(parameters.first);
  return parameters;
}

WARPDICE_FORMULA Mask normal_valid(struct Parameters parameters) { return spread_fits(parameters, kNormalBound); }

WARPDICE_FORMULA Mask normal_has_shortcut(struct Parameters setup) {
  return is_at_least(setup.second, broadcast(kOrdinaryScale));
}

WARPDICE_FORMULA Real normal_shortcut_value(struct Parameters setup, struct Noise noise) {
  return fma(noise.normal[0], setup.second, setup.first);
}

WARPDICE_FORMULA Real normal_value(struct Parameters setup, struct Noise noise) {
  return flush(normal_shortcut_value(setup, noise));
}
