// The methods with pivoting.

// clang-format off
#include "rows.inc"
#include "pivoting.inc"
#include "sweep.inc"
#include "pivoting_tree.inc"
#include "nodes.inc"
// clang-format on
