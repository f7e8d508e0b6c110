/* [distribution]
id = 10
summary = "Student's t distribution."
result = "real"
parameters = [
  {name = "df", domain = "positive", min = "kMinDegrees", doc = "The degrees of freedom."},
]
method = "direct"
noise = {words = 2}
range = "`df` from 0.26 or 0.052, below which values overflow"
algorithm = "Bailey (1994)"
reference = "standard_t_distribution(df)"
derivatives = ["standard_t_by_df(df, x, is_f32)"]
test_cases = [[3]]
benchmark = [[5]]
*/

// Student's t, by Bailey, "Polar generation of random variates with the t-distribution" (1994), with a sine in
// place of his rejection. One word gives the radius, and the other the angle.
//
// With an exponential E and y = 2 E / df, the radius is sqrt(df (e^y - 1)) = sqrt(df (1 - e^-y)) e^(y/2).

typedef struct {
  Real df, reciprocal;
} StandardTSetup;

WARPDICE_FORMULA StandardTSetup standard_t_setup(Parameters parameters) {
  // More degrees would change no digit of a value, and could make y subnormal.
  const Real df = minimum(parameters.first, real(1e20));
  const StandardTSetup setup = {df, div(real(1), df)};
  return setup;
}

WARPDICE_FORMULA Mask standard_t_valid(Parameters parameters) {
  return is_at_least(parameters.first, broadcast(kMinDegrees));
}

WARPDICE_FORMULA Real standard_t_value(StandardTSetup setup, Noise noise) {
  const Real minus_half_y = mul(log_of_complement(noise.word[0]), setup.reciprocal);
  const Real root = sqrt(negative(mul(setup.df, exp_minus_one(add(minus_half_y, minus_half_y)))));
  return mul(times_exp(root, negative(minus_half_y)), quarter_sine(open_signed_unit(noise.word[1])));
}
