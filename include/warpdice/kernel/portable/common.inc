// The formulas that all distributions may use, in order of dependence.
//
// These files are written in the subset that C++, CUDA and OpenCL C share. Whoever includes them
// supplies the types Scalar, ScalarWord, Real, Word and Mask, the named operations, real(literal), and
// WARPDICE_TERM(literal), which is that f64 literal.
// A Real may be a SIMD pack. Changing any rounding here changes users' values: see docs/reproducibility.md.

// clang-format off
#include "maths.inc"
#include "noise.inc"
#include "vectors.inc"
#include "normal_quantile.inc"
#include "sobol.inc"
// clang-format on
