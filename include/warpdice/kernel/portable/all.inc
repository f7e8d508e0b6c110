// Every formula that serves both precisions, in order of dependence.
//
// These files are written in the subset that C++, CUDA and OpenCL C share. Whoever includes them
// supplies the types Scalar, ScalarWord, Real, Word and Mask, the named operations, real(literal), and
// WARPDICE_TERM(literal), which is that f64 literal.
// A Real may be a SIMD pack. Changing any rounding here changes users' values: see docs/reproducibility.md.

// clang-format off
#include "maths.inc"
#include "noise.inc"
#include "uniform.inc"
#include "normal.inc"
#include "exponential.inc"
#include "gamma.inc"
#include "log_gamma.inc"
#include "beta.inc"
#include "cauchy.inc"
#include "laplace.inc"
#include "lognormal.inc"
#include "standard_t.inc"
#include "truncated_normal.inc"
#include "weibull.inc"
#include "vectors.inc"
#include "normal_quantile.inc"
#include "sobol.inc"
// clang-format on
