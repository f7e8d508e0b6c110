/* [distribution]
id = 41
summary = "The noncentral chi-square distribution."
type = "NoncentralChiSquare"
result = "real"
parameters = [
  {name = "df", domain = "scale", max = "kLargestShape", doc = "The degrees of freedom."},
  {name = "nonc", domain = "finite", min = 0, max = "kLargestShape", doc = "The noncentrality."},
]
support = "(0, inf)"
method = "rejection"
noise = {normals = 2, words = 3}
shortcut = {method = "squeeze", noise = {normals = 2, words = 1}}
range = "`df` and `nonc` up to 1e36 or 1e306"
algorithm = "a gamma value and shifted normal values"
reference = "noncentral_chisquare_distribution(df, nonc)"
derivatives = ["noncentral_chisquare_by(true, df, nonc, x)", "noncentral_chisquare_by(false, df, nonc, x)"]
test_cases = [[3, 5], [0.5, 2]]
benchmark = [[3, 5], [0.5, 2]]
*/

// A value is a central chi-square value plus a shifted part.
//
// From one degree of freedom up, the shifted part is (z + sqrt(nonc))^2, and takes one degree from the central part.
// Below that it has no degree of its own: it is chi-square with 2 N degrees, where N counts the arrivals of a Poisson
// process up to the time nonc / 2. If the first arrival E is later, the part is 0. Otherwise that arrival gives it two
// degrees, and the time left gives it the noncentrality nonc - 2 E. So no Poisson value is drawn, and none can
// overflow.

typedef struct {
  Real nonc;
  Real degrees;  // that the shifted part takes, 1 or 0
} Shift;

WARPDICE_FORMULA Shift shift_of(Real df, Real nonc) {
  const Shift shift = {flush(nonc), choose(less(df, real(1)), real(0), real(1))};
  return shift;
}

WARPDICE_FORMULA Real central_shape(Real df, Shift shift) { return mul(sub(df, shift.degrees), real(0.5)); }

/// (z + sqrt(nonc))^2. Where nonc is large, the sum has fewer digits than the square.
WARPDICE_FORMULA Real shifted_square(Real z, Real nonc) {
  const Real root = sqrt(nonc);
  const Real sum = add(z, root);
  return choose(less(real(128), nonc), fma(z, add(sum, root), nonc), mul(sum, sum));
}

WARPDICE_FORMULA Real shifted_part(Shift shift, Real z, Word arrival_word, Word normal_word) {
  const Mask has_no_degree = is_plus_zero(shift.degrees);
  if (!in_any_lane(has_no_degree)) {
    return shifted_square(z, shift.nonc);
  }
  const Real left = fma(log_of_complement(arrival_word), real(2), shift.nonc);
  const Real square = shifted_square(z, choose(has_no_degree, maximum(left, real(0)), shift.nonc));
  const Real other = normal_quantile_inside(mul(open_unit(normal_word), real(0.5)));
  return choose(has_no_degree, choose(less(real(0), left), fma(other, other, square), real(0)), square);
}

typedef struct {
  GammaSetup central;
  Shift shift;
} NoncentralChiSquareSetup;

WARPDICE_FORMULA NoncentralChiSquareSetup noncentral_chisquare_setup(Parameters parameters) {
  const Shift shift = shift_of(parameters.first, parameters.second);
  const Parameters central = {central_shape(parameters.first, shift), real(2), real(0), real(0)};
  const NoncentralChiSquareSetup setup = {gamma_setup(central), shift};
  return setup;
}

WARPDICE_FORMULA Mask noncentral_chisquare_valid(Parameters parameters) {
  return both(is_shape(parameters.first), is_up_to(parameters.second, broadcast(kLargestShape)));
}

WARPDICE_FORMULA Attempt noncentral_chisquare_attempt(NoncentralChiSquareSetup setup, Noise noise) {
  Attempt attempt = gamma_attempt(setup.central, noise);
  attempt.value = add(attempt.value, shifted_part(setup.shift, noise.normal[1], noise.word[1], noise.word[2]));
  return attempt;
}

// The shortcut: from three degrees up, the central part has gamma's.

WARPDICE_FORMULA Mask noncentral_chisquare_has_shortcut(NoncentralChiSquareSetup setup) {
  return gamma_has_shortcut(setup.central);
}

WARPDICE_FORMULA Attempt with_shifted_square(Attempt central, Shift shift, Noise noise) {
  central.value = add(central.value, shifted_square(noise.normal[1], shift.nonc));
  return central;
}

WARPDICE_FORMULA Attempt noncentral_chisquare_shortcut_attempt(NoncentralChiSquareSetup setup, Noise noise) {
  return with_shifted_square(gamma_shortcut_attempt(setup.central, noise), setup.shift, noise);
}

WARPDICE_FORMULA Attempt noncentral_chisquare_shortcut_squeeze(NoncentralChiSquareSetup setup, Noise noise) {
  return with_shifted_square(gamma_shortcut_squeeze(setup.central, noise), setup.shift, noise);
}
