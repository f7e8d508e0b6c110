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
method = "squeeze"
noise = {normals = 1, words = 2}
range = "any `kappa` from 0; `mu` within 1e6 or 1e15 of 0"
algorithm = "rejection from a mixture of a normal and a uniform angle"
reference = "vonmises_distribution(mu, kappa)"
derivatives = ["1", "vonmises_by_kappa(kappa, z)"]
standard = {mu = 0}
test_cases = [[1, 2], [-7, 0.2]]
benchmark = [[0, 4], [0, 0.5]]
*/

// At an angle t from mu, the density is proportional to e^(-y^2 / 2), where y = 2 sqrt(kappa) sin(t / 2).
//
// That is at most base + (1 - base) e^(-t^2 / (2 s^2)), with base = 1 / (1 + 2 kappa + 2 kappa^2), if s^2 is a little
// more than the (1 - base) / kappa that gives both the same curvature at 0. The excess was found numerically, and a
// test checks it. Over 92% of attempts are accepted at any kappa. The usual method of Best and Fisher accepts as few as
// 66%, and loses its digits at both extremes.

typedef struct {
  Real mu;
  Real twice_root;          // 2 sqrt(kappa)
  Real base, bump;          // the heights of the two parts
  Real spread, per_spread;  // s, in half turns
  Real per_base_share;      // 1 / the uniform part's probability
} VonMisesSetup;

WARPDICE_FORMULA Real less_turns(Real angle, Real turns) {
  return fma(turns, broadcast(-2 * kPiLow), fma(turns, broadcast(-2 * kPiHigh), angle));
}

WARPDICE_FORMULA VonMisesSetup vonmises_setup(Parameters parameters) {
  const Real mu = flush(parameters.first);
  const Real kappa = flush(parameters.second);
  VonMisesSetup setup;
  setup.mu = less_turns(mu, nearest_integer(mul(mu, real(0.15915494309189534))));
  setup.twice_root = mul(sqrt(kappa), real(2));
  // In terms of r^2 = q = 1 / (1 + kappa), so that nothing overflows. Below the least q, the base holds no mass anyway.
  const Real r = div(real(1), sqrt(add(real(1), kappa)));
  const Real rest = mul(mul(kappa, r), r);
  const Real q = maximum(mul(r, r), real(1e-18));
  const Real per_sum = div(real(1), fma(q, q, add(rest, rest)));
  setup.base = choose(less(real(1e-18), q), mul(mul(q, q), per_sum), real(0));
  setup.bump = sub(real(1), setup.base);
  const Real widening = fma(mul(r, rest), real(0.12), real(1));
  setup.spread = mul(mul(r, sqrt(mul(widening, per_sum))), real(0.4501581580785531));  // sqrt(2) / pi
  setup.per_spread = div(real(1), setup.spread);
  const Real bump_area = mul(mul(setup.bump, setup.spread), real(1.2533141373155003));  // sqrt(pi / 2)
  const Real per_base_share = add(real(1), div(bump_area, maximum(setup.base, real(1e-37))));
  setup.per_base_share = choose(less(real(0), setup.base), per_base_share, real(1e37));
  return setup;
}

WARPDICE_FORMULA Mask vonmises_valid(Parameters parameters) {
  return both(is_up_to(magnitude(parameters.first), broadcast(kLargestAngle)),
              is_up_to(parameters.second, as_real(constant_word(kInfinityBits - 1U))));
}

typedef struct {
  Real angle;
  Real z_squared, y_squared;  // with z = t / s
  Mask is_on_circle;
} VonMisesCandidate;

WARPDICE_FORMULA VonMisesCandidate vonmises_candidate(VonMisesSetup setup, Noise noise) {
  const Real uniform = mul(open_signed_unit(noise.word[1]), setup.per_base_share);
  const Real half_turns = choose(less(magnitude(uniform), real(1)), uniform, mul(noise.normal[0], setup.spread));
  const Real z = mul(half_turns, setup.per_spread);
  const Real y = mul(setup.twice_root, quarter_sine(half_turns));
  const Real angle = fma(half_turns, broadcast(kPiHigh), fma(half_turns, broadcast(kPiLow), setup.mu));
  const Real wrapped = flip_sign(less_turns(magnitude(angle), real(1)), as_word(angle));
  const VonMisesCandidate candidate = {flush(choose(less(broadcast(kPiHigh), magnitude(angle)), wrapped, angle)),
                                       mul(z, z), mul(y, y), less(magnitude(half_turns), real(1))};
  return candidate;
}

WARPDICE_FORMULA Attempt vonmises_attempt(VonMisesSetup setup, Noise noise) {
  const VonMisesCandidate candidate = vonmises_candidate(setup, noise);
  const Real envelope = fma(setup.bump, times_exp(real(1), mul(candidate.z_squared, real(-0.5))), setup.base);
  const Real density = times_exp(real(1), mul(candidate.y_squared, real(-0.5)));
  const Mask is_under = less(mul(open_unit(noise.word[0]), envelope), density);
  const Attempt attempt = {candidate.angle, both(candidate.is_on_circle, is_under)};
  return attempt;
}

/// At most e^(x / 2), with a margin for rounding: the fourth power of a cubic that is below e^(x / 8).
WARPDICE_FORMULA Real below_half_exp(Real x) {
  const Real cubic = fma(fma(fma(x, real(1.0 / 3072), real(1.0 / 128)), x, real(0.125)), x, real(1 - 1e-5));
  return mul(mul(cubic, cubic), mul(cubic, cubic));
}

/// The cubic is positive down to -12.7.
WARPDICE_FORMULA Attempt vonmises_squeeze(VonMisesSetup setup, Noise noise) {
  const VonMisesCandidate candidate = vonmises_candidate(setup, noise);
  const Real growth = below_half_exp(candidate.z_squared);
  const Mask is_under = less(mul(open_unit(noise.word[0]), fma(setup.base, growth, setup.bump)),
                             mul(growth, below_half_exp(negative(candidate.y_squared))));
  const Mask is_near = both(candidate.is_on_circle, less(candidate.y_squared, real(12)));
  const Attempt attempt = {candidate.angle, both(is_near, is_under)};
  return attempt;
}
