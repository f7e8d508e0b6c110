// The methods without pivoting.

/// Odd, so that the parts of a warp lie in different banks of its shared memory. More would not fit the registers.
enum { kPartRows = PLAIN_ROWS };

// clang-format off
#include "rows.inc"
#include "thomas.inc"
#include "sweep.inc"
#include "schur.inc"
#include "nodes.inc"
// clang-format on
