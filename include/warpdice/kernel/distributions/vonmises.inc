/* [distribution]
id = 39
summary = "The von Mises distribution of angles from -pi to pi."
type = "VonMises"
result = "real"
parameters = [
  {name = "mu", domain = "finite", doc = "The mode, in radians."},
  {name = "kappa", domain = "finite", min = 0, doc = "The concentration. With 0, all angles are as likely."},
]
constraint = "mu must be within 1e6 of 0 in f32 and 1e15 in f64, and the type is {type}"
support = "[-3.1415925, 3.1415925]"
method = "rejection"
noise = {normals = 1, words = 2}
range = "any `kappa` from 0; `mu` within 1e6 or 1e15 of 0"
algorithm = "rejection from a normal or a uniform angle"
reference = "vonmises_distribution(mu, kappa)"
test_cases = [[1, 2], [-7, 0.2]]
benchmark = [[0, 4], [0, 0.5]]
*/

// At an angle t from mu, the density is proportional to e^(-y^2 / 2), where y = 2 sqrt(kappa) sin(t / 2).
//
// An attempt takes t = spread z for a normal value z, and accepts with the probability e^((z^2 - y^2) / 2). That needs
// |y| >= |z|. The sine is concave, so it is enough that this holds at t = pi or at the largest z, whichever comes
// first. The bound asin(s) <= s + (pi / 2 - 1) s^3 gives such a spread. A flat density takes a uniform angle, and z =
// 0. At least 63% of attempts are accepted, and nearly all at a large kappa. Nothing here cancels at any kappa, whereas
// the usual method of Best and Fisher loses its digits at both extremes.

typedef struct {
  Real mu;
  Real twice_root;  // 2 sqrt(kappa)
  Real spread;      // in half turns, or 0 if the angle is uniform
} VonMisesSetup;

WARPDICE_FORMULA Real less_turns(Real angle, Real turns) {
  return fma(turns, broadcast(-2 * kPiLow), fma(turns, broadcast(-2 * kPiHigh), angle));
}

WARPDICE_FORMULA VonMisesSetup vonmises_setup(Parameters parameters) {
  const Real mu = flush(parameters.first);
  const Real root = sqrt(flush(parameters.second));
  const Real per_root = div(real(1), maximum(root, real(0.5)));
  const Real s = minimum(mul(per_root, broadcast(kNormalBound / 2)), real(1));
  const Real spread = mul(fma(mul(s, s), real(0.5708), real(1)), mul(per_root, real(0.31830988618379067)));
  const VonMisesSetup setup = {less_turns(mu, nearest_integer(mul(mu, real(0.15915494309189534)))), add(root, root),
                               choose(less(parameters.second, real(0.4)), real(0), spread)};
  return setup;
}

WARPDICE_FORMULA Mask vonmises_valid(Parameters parameters) {
  return both(is_up_to(magnitude(parameters.first), broadcast(kLargestAngle)),
              is_up_to(parameters.second, as_real(constant_word(kInfinityBits - 1U))));
}

WARPDICE_FORMULA Attempt vonmises_attempt(VonMisesSetup setup, Noise noise) {
  const Mask is_flat = is_plus_zero(setup.spread);
  const Real z = choose(is_flat, real(0), noise.normal[0]);
  const Real half_turns = choose(is_flat, open_signed_unit(noise.word[1]), mul(z, setup.spread));
  const Real y = mul(setup.twice_root, quarter_sine(half_turns));
  const Real probability = times_exp(real(1), minimum(mul(mul(sub(z, y), add(z, y)), real(0.5)), real(1)));
  const Real angle = fma(half_turns, broadcast(kPiHigh), fma(half_turns, broadcast(kPiLow), setup.mu));
  const Real turns = choose(less(broadcast(kPiHigh), magnitude(angle)), flip_sign(real(1), as_word(angle)), real(0));
  const Real wrapped = minimum(maximum(less_turns(angle, turns), broadcast(-kPiHigh)), broadcast(kPiHigh));
  const Attempt attempt = {flush(wrapped),
                           both(less(magnitude(half_turns), real(1)), less(open_unit(noise.word[0]), probability))};
  return attempt;
}
