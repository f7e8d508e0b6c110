// Draws that are vectors, with a work-item for each.
#include "draws.cl"

__kernel void dirichlet(DRAW_PARAMETERS, ulong dims, ARRAY(alpha), ulong alpha_stride, struct Fault fault,
                        ARRAY(faults)) {
  const struct Draws draws = DRAWS;
  const ulong row = number_in_launch();
  if (row >= draws.count) {
    return;
  }
  const __global Real* const own = POINTER(Real, alpha) + row * alpha_stride;
  if (!draw_dirichlet(own, dims, generator_of(draws, row), (__global Real*)draws.out + row * dims)) {
    const ulong bad = first_bad_concentration(own, dims);
    fault.index = row * alpha_stride + bad;
    fault.values[0] = as_word(own[bad]);
    report(POINTER(struct FaultSlot, faults), fault, WARPDICE_BITS == 32);
  }
}

__kernel void multivariate_normal(DRAW_PARAMETERS, ulong dims, ARRAY(mean), ARRAY(factor), ARRAY(order)) {
  const struct Draws draws = DRAWS;
  const ulong row = number_in_launch();
  if (row >= draws.count) {
    return;
  }
  __global Real* const parts = (__global Real*)draws.out + row * dims;
  for (ulong k = 0; k < dims; ++k) {
    parts[k] = WARPDICE_OWN(normal_draw)(parameters_from(0, 1, 0, 0),
                                         part_of(generator_of(draws, row), wd_kind_multivariate_normal, k));
  }
  correlate_parts(parts, 1, dims, POINTER(Real, mean), POINTER(Real, factor), POINTER(uint, order));
}
