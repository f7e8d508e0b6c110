// Student's t, by Bailey, "Polar generation of random variates with the t-distribution" (1994), with a sine in
// place of his rejection. Parameter: df. Noise: a word for the radius and one for the angle.
//
// With an exponential E and y = 2 E / df, the radius is sqrt(df (e^y - 1)) = sqrt(df (1 - e^-y)) e^(y/2).

struct StandardTSetup {
  Real df, reciprocal;
};

WARPDICE_FORMULA struct StandardTSetup standard_t_setup(struct Parameters parameters) {
  // More degrees would change no digit of a value, and could make y subnormal.
  const Real df = minimum(parameters.first, real(1e20));
  const struct StandardTSetup setup = {df, div(real(1), df)};
  return setup;
}

WARPDICE_FORMULA Mask standard_t_valid(struct Parameters parameters) {
  return is_at_least(parameters.first, broadcast(kFewestDegrees));
}

WARPDICE_FORMULA Real standard_t_value(struct StandardTSetup setup, struct Noise noise) {
  const Real minus_half_y = mul(log_of_complement(noise.word[0]), setup.reciprocal);
  const Real root = sqrt(negative(mul(setup.df, exp_minus_one(add(minus_half_y, minus_half_y)))));
  return mul(times_exp(root, negative(minus_half_y)), quarter_sine(open_signed_unit(noise.word[1])));
}
