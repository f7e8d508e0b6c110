// Draws that are vectors, with a work-item for each, or a group for each long one.
#include "draws.cl"

WARPDICE_INLINE Real draw_normal_part(ulong k, wd_generator at) {
  return WARPDICE_OWN(normal_draw)(parameters_from(0, 1, 0, 0), part_of(at, wd_kind_multivariate_normal, k));
}

#include "long_rows.cl"

__kernel void dirichlet(DRAW_PARAMETERS, ulong dims, ARRAY(alpha), ulong alpha_stride, struct Fault fault,
                        ARRAY(faults)) {
  const struct Draws draws = DRAWS;
  const ulong row = LONG_ROW_ITEMS > 0 ? group_number() : number_in_launch();
  const __global Real* const own = POINTER(Real, alpha) + row * alpha_stride;
  __global Real* const parts = (__global Real*)draws.out + row * dims;
#if LONG_ROW_ITEMS > 0
  __local Real shared[LONG_ROW_ITEMS];
  __local uint word;
  const bool is_bad =
      !draw_long_dirichlet(own, dims, generator_of(draws, row), parts, shared, &word) && item_number() == 0;
#else
  const bool is_bad = row < draws.count && !draw_dirichlet(own, dims, generator_of(draws, row), parts);
#endif
  if (is_bad) {
    const ulong bad = first_bad_concentration(own, dims);
    fault.index += row * alpha_stride + bad;
    fault.values[0] = as_word(own[bad]);
    report(POINTER(struct FaultSlot, faults), fault, WARPDICE_BITS == 32);
  }
}

__kernel void multivariate_normal(DRAW_PARAMETERS, ulong dims, ARRAY(mean), ARRAY(factor), ARRAY(order)) {
  const struct Draws draws = DRAWS;
  const ulong row = LONG_ROW_ITEMS > 0 ? group_number() : number_in_launch();
  __global Real* const parts = (__global Real*)draws.out + row * dims;
#if LONG_ROW_ITEMS > 0
  __local uint word;
  draw_long_normal_vector(POINTER(Real, mean), POINTER(Real, factor), POINTER(uint, order), dims,
                          generator_of(draws, row), parts, &word);
#else
  if (row < draws.count) {
    for (ulong k = 0; k < dims; ++k) {
      parts[k] = draw_normal_part(k, generator_of(draws, row));
    }
    correlate_parts(parts, 1, dims, POINTER(Real, mean), POINTER(Real, factor), POINTER(uint, order));
  }
#endif
}
