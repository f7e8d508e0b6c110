// The methods with pivoting.

/// Even, for the tree's pairs. With fewer, a sweep's workspace would pass a tenth of the input.
enum { kPartRows = 8 };

// clang-format off
#include "rows.inc"
#include "pivoting.inc"
#include "sweep.inc"
#include "pivoting_tree.inc"
#include "nodes.inc"
// clang-format on
