// The pentadiagonal scan.

// clang-format off
#include "rows.inc"
#include "scaling.inc"
#include "estimate.inc"
#include "band_plain.inc"
#include "band_scan.inc"
#include "nodes.inc"
// clang-format on
