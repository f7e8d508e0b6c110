// The methods without pivoting.

// clang-format off
#include "rows.inc"
#include "thomas.inc"
#include "schur.inc"
#include "nodes.inc"
// clang-format on
