// The pivoting tree.

// clang-format off
#include "rows.inc"
#include "scaling.inc"
#include "pivoting_tree.inc"
#include "nodes.inc"
// clang-format on
