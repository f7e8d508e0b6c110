// The logarithm of a gamma value, made without that value. Parameters and noise are gamma's.

struct LogGammaSetup {
  struct GammaSetup gamma;
  // ln(centre), and what its rounding lost. At large shapes all values lie within a few ULP of it.
  Real log_centre, log_centre_rest;
};

WARPDICE_FORMULA struct LogGammaSetup log_gamma_setup(struct Parameters parameters) {
  struct LogGammaSetup setup;
  setup.gamma = gamma_setup(parameters);
  const struct LogArgument split = split_for_log(setup.gamma.centre);
  const Real power = mul(exponent_value(split.exponent), broadcast(kExponentUnit));
  const Real log_mantissa = log_one_plus(split.fraction, log_tail(split.fraction));
  setup.log_centre = fma(power, broadcast(kLn2High), log_mantissa);
  const Real lost = add(fma(power, broadcast(kLn2High), negative(setup.log_centre)), log_mantissa);
  setup.log_centre_rest = fma(power, broadcast(kLn2Low), lost);
  return setup;
}

WARPDICE_FORMULA Mask log_gamma_valid(struct Parameters parameters) {
  return both(gamma_valid(parameters), is_scale(parameters.first));
}

WARPDICE_FORMULA struct Attempt log_gamma_attempt(struct LogGammaSetup setup, struct Noise noise) {
  const struct GammaTest test = gamma_test(setup.gamma, noise);
  const Real from_centre = fma(test.log_ratio, setup.gamma.boost, fma(real(3), test.log_w, setup.log_centre_rest));
  const struct Attempt attempt = {flush(add(setup.log_centre, from_centre)), test.accepted};
  return attempt;
}
