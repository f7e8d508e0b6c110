/* [distribution]
id = 38
summary = "The Wald (inverse Gaussian) distribution."
result = "real"
parameters = [
  {name = "mean", domain = "scale", doc = "The mean."},
  {name = "scale", domain = "scale", doc = "The shape parameter. The variance is mean^3 / scale."},
]
support = "(0, inf)"
method = "direct"
noise = {normals = 1, words = 1}
algorithm = "Michael, Schucany and Haas (1976)"
reference = "wald_distribution(mean, scale)"
derivatives = ["wald_by(true, mean, scale, x)", "wald_by(false, mean, scale, x)"]
test_cases = [[2, 3]]
benchmark = [[1, 1]]
*/

// Michael, Schucany and Haas, "Generating random variates using transformations with multiple roots" (1976).
//
// With h = |z| sqrt(mean / scale) / 2 and r = (h + sqrt(1 + h^2))^2, the two roots are mean / r and mean r, and the
// larger has the probability 1 / (1 + r). Unlike the paper's formula for the smaller root, these never cancel.

typedef struct {
  Real mean;
  Real spread;  // h / |z|
} WaldSetup;

WARPDICE_FORMULA WaldSetup wald_setup(Parameters parameters) {
  const WaldSetup setup = {parameters.first, mul(div(sqrt(parameters.first), sqrt(parameters.second)), real(0.5))};
  return setup;
}

/// r - 1
WARPDICE_FORMULA Real wald_excess(WaldSetup setup, Real z) {
  const Real h = mul(magnitude(z), setup.spread);
  return mul(add(h, h), add(h, sqrt(fma(h, h, real(1)))));
}

WARPDICE_FORMULA Mask wald_valid(Parameters parameters) {
  const Real excess = wald_excess(wald_setup(parameters), broadcast(kNormalBound));
  return both(both(is_scale(parameters.first), is_scale(parameters.second)),
              is_finite(fma(parameters.first, excess, parameters.first)));
}

WARPDICE_FORMULA Real wald_value(WaldSetup setup, Noise noise) {
  const Real excess = wald_excess(setup, noise.normal[0]);
  // Near the mean, r has fewer digits than its excess.
  const Mask is_near = less(excess, real(0.5));
  const Real quotient = div(choose(is_near, negative(excess), setup.mean), add(real(1), excess));
  const Real smaller = flush(choose(is_near, fma(setup.mean, quotient, setup.mean), quotient));
  const Mask takes_larger = less(mul(open_unit(noise.word[0]), add(real(2), excess)), real(1));
  return choose(takes_larger, fma(setup.mean, excess, setup.mean), smaller);
}
