// A copy between strided arrays of any types, with a work-item for each element.

// clang-format off
#include "warpdice/kernel/opencl/base.cl"
#include "runtime/dialect.inc"
#include "runtime/opencl/elements.cl"
// clang-format on

__kernel void convert(struct Conversion job, ARRAY(from), ARRAY(to)) {
  if (number_in_launch() < job.count) {
    const struct Offsets at = locate(&job.layout, 0, number_in_launch());
    convert_element(&job, POINTER(uchar, from), at.of[1], POINTER(uchar, to), at.of[0]);
  }
}
