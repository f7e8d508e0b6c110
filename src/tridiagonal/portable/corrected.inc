// The compensated scan.

// clang-format off
#include "rows.inc"
#include "scaling.inc"
#include "estimate.inc"
#include "numbers.inc"
#include "band_compensated.inc"
#include "band_scan.inc"
#include "nodes.inc"
// clang-format on
