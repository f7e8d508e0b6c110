// Weibull: an exponential value to the power 1 / a. Parameters: a, scale. Noise: one word.

struct WeibullSetup {
  Real power, scale;
};

WARPDICE_FORMULA struct WeibullSetup weibull_setup(struct Parameters parameters) {
  const struct WeibullSetup setup = {flush(div(real(1), parameters.first)), parameters.second};
  return setup;
}

WARPDICE_FORMULA Mask weibull_valid(struct Parameters parameters) {
  const Real largest_log = fma(log_positive(broadcast(kExponentialBound)), weibull_setup(parameters).power,
                               log_positive(maximum(parameters.second, real(1))));
  return both(both(is_scale(parameters.first), is_scale(parameters.second)),
              less(largest_log, broadcast(kHighestExpArgument - 1)));
}

WARPDICE_FORMULA Real weibull_value(struct WeibullSetup setup, struct Noise noise) {
  return times_exp(setup.scale, mul(log_positive(negative(log_of_complement(noise.word[0]))), setup.power));
}
