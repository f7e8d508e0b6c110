// Moves on an offset that lives on the device.
#include "draws.cl"

__kernel void advance(ARRAY(offset), ulong draws) { *POINTER(ulong, offset) += draws; }
