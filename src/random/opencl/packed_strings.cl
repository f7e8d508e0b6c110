// Strings whose letters may have several bytes.

// clang-format off
#include "string_job.cl"
// PoCL takes seconds longer to build the kernel with unrolled loops.
#if defined(POCL_DEVICE_ADDRESS_BITS)
#undef WARPDICE_UNROLL
#define WARPDICE_UNROLL _Pragma("unroll 1")
#endif
#include "random/strings/packing.inc"
// clang-format on

__kernel void fill(STRING_PARAMETERS) {
  __local struct Packing packing;
  write_packed(job_of(DRAWS, shape, source), POINTER(uint, letters), shape.letters_in_word, &packing);
}
