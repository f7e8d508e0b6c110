// runtime/arrays/elements.inc, for OpenCL C.

WARPDICE_INLINE uint float_bits(float value) { return as_uint(value); }
WARPDICE_INLINE float float_of_bits(uint bits) { return as_float(bits); }

#if defined(cl_khr_fp64)
#define WARPDICE_HAS_F64
#endif
// An index that is not constant would move the whole layout to slow memory.
#define WARPDICE_LOOP_OVER_AXES WARPDICE_UNROLL
#include "runtime/arrays/elements.inc"
