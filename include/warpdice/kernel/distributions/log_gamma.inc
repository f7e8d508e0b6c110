/* [distribution]
id = 5
summary = "The logarithm of a gamma value, which stays in range where that value would underflow."
result = "real"
parameters = [
  {name = "shape", domain = "scale", doc = "The shape of the gamma value."},
  {name = "scale", default = 1, domain = "scale", reciprocal = "rate", doc = "The scale of the gamma value."},
]
method = "rejection"
noise = {normals = 1, words = 1}
algorithm = "that of `gamma`, without forming the value"
reference = "log_gamma_distribution(shape, scale)"
derivatives = ["log_gamma_by_shape(shape, z)", "1 / scale"]
standard = {scale = 1}
test_cases = [[0.01, 2]]
benchmark = [[0.01, 1]]
*/

typedef struct {
  GammaSetup gamma;
  // ln(centre), and what its rounding lost. At large shapes all values lie within a few ULP of it.
  Real log_centre, log_centre_rest;
} LogGammaSetup;

WARPDICE_FORMULA LogGammaSetup log_gamma_setup(Parameters parameters) {
  LogGammaSetup setup;
  setup.gamma = gamma_setup(parameters);
  const LogArgument split = split_for_log(setup.gamma.centre);
  const Real power = mul(exponent_value(split.exponent), broadcast(kExponentUnit));
  const Real log_mantissa = log_one_plus(split.fraction, log_tail(split.fraction));
  setup.log_centre = fma(power, broadcast(kLn2High), log_mantissa);
  const Real lost = add(fma(power, broadcast(kLn2High), negative(setup.log_centre)), log_mantissa);
  setup.log_centre_rest = fma(power, broadcast(kLn2Low), lost);
  return setup;
}

WARPDICE_FORMULA Mask log_gamma_valid(Parameters parameters) {
  return both(gamma_valid(parameters), both(is_scale(parameters.first), is_scale(parameters.second)));
}

WARPDICE_FORMULA Attempt log_gamma_attempt(LogGammaSetup setup, Noise noise) {
  const GammaTest test = gamma_test(setup.gamma, noise);
  const Real from_centre = fma(test.log_ratio, setup.gamma.boost, fma(real(3), test.log_w, setup.log_centre_rest));
  const Attempt attempt = {flush(add(setup.log_centre, from_centre)), test.accepted};
  return attempt;
}
