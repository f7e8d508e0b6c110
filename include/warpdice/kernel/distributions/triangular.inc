/* [distribution]
id = 37
summary = "The triangular distribution on [left, right]."
result = "real"
parameters = [
  {name = "left", domain = "finite", doc = "The lower end."},
  {name = "mode", domain = "finite", doc = "The peak, which may be at either end."},
  {name = "right", domain = "finite", doc = "The upper end."},
]
constraint = "mode must be from left to right, and right - left must be finite and at least {min_scale} in {type}"
support = "[left, right]"
method = "direct"
noise = {words = 1}
algorithm = "inversion"
reference = "triangular_distribution(left, mode, right)"
derivatives = [
  "triangular_by(0, left, mode, right, x)",
  "triangular_by(1, left, mode, right, x)",
  "triangular_by(2, left, mode, right, x)",
]
test_cases = [[-1, 0.5, 3], [0, 0, 1]]
benchmark = [[0, 0.3, 1]]
*/

// With v as the uniform's share of one side's mass, a value lies sqrt(v) of the way from that side's end to the mode.
// It is measured from whichever of the two is nearer, so that it keeps its digits where that one is 0.

typedef struct {
  Real left, mode, right;
  Real left_mass, right_mass;
  Real per_left_mass, per_right_mass;
} TriangularSetup;

WARPDICE_FORMULA TriangularSetup triangular_setup(Parameters parameters) {
  TriangularSetup setup;
  setup.left = flush(parameters.first);
  setup.mode = flush(parameters.second);
  setup.right = flush(parameters.third);
  const Real width = sub(setup.right, setup.left);
  // No uniform reaches a side this light.
  setup.left_mass = maximum(div(flush(sub(setup.mode, setup.left)), width), real(1e-20));
  setup.right_mass = maximum(div(flush(sub(setup.right, setup.mode)), width), real(1e-20));
  setup.per_left_mass = div(real(1), setup.left_mass);
  setup.per_right_mass = div(real(1), setup.right_mass);
  return setup;
}

WARPDICE_FORMULA Mask triangular_valid(Parameters parameters) {
  const Real left = flush(parameters.first);
  const Real mode = flush(parameters.second);
  const Real right = flush(parameters.third);
  const Mask finite =
      both(both(is_finite(parameters.first), is_finite(parameters.second)), is_finite(parameters.third));
  return both(both(finite, is_scale(sub(right, left))), is_false(either(less(mode, left), less(right, mode))));
}

WARPDICE_FORMULA Real triangular_value(TriangularSetup setup, Noise noise) {
  const Real u = open_unit(noise.word[0]);
  const Real complement = open_unit(~noise.word[0]);
  const Real past_mode =
      choose(less(setup.left_mass, real(0.5)), sub(u, setup.left_mass), sub(setup.right_mass, complement));
  const Mask is_left = less(past_mode, real(0));
  const Real per_mass = choose(is_left, setup.per_left_mass, setup.per_right_mass);
  const Real end = choose(is_left, setup.left, setup.right);
  const Real from_end = sqrt_ordinary(mul(choose(is_left, u, complement), per_mass));
  const Real from_mode = div(mul(magnitude(past_mode), per_mass), add(real(1), from_end));
  const Mask is_near_end = less(from_end, real(0.5));
  return flush(fma(flush(sub(setup.mode, end)), choose(is_near_end, from_end, negative(from_mode)),
                   choose(is_near_end, end, setup.mode)));
}
