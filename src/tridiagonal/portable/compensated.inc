// The compensated sweep, for a matrix with kBand diagonals on each side of the main one.

// clang-format off
#include "rows.inc"
#include "scaling.inc"
#include "numbers.inc"
#include "pivoting.inc"
#include "sweep.inc"
// clang-format on
