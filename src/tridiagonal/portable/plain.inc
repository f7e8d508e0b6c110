// The tridiagonal methods without pivoting.

// clang-format off
#include "scan.inc"
#include "thomas.inc"
// clang-format on
