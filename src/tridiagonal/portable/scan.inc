// The tridiagonal scan.

// clang-format off
#include "rows.inc"
#include "three_diagonals.inc"
#include "schur.inc"
#include "nodes.inc"
// clang-format on
