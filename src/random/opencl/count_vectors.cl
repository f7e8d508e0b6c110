// Rows of counts, with a work-item for each split of a level.
#include "draws.cl"

__kernel void start_rows(DRAW_PARAMETERS, ulong dims, ARRAY(weights), ulong weight_stride, ARRAY(totals), double total,
                         struct Fault fault, ARRAY(faults)) {
  const struct Draws draws = DRAWS;
  const ulong row = number_in_launch();
  if (row >= draws.count) {
    return;
  }
  const __global Real* const own = POINTER(Real, weights) + row * weight_stride;
  const __global Real* const own_totals = POINTER(Real, totals);
  total = own_totals != 0 ? own_totals[row] : total;
  const bool valid = is_total(total, largest_total(own, dims, IS_URN), draws.width == 4);
  store_integer(draws, row * dims, valid ? (ulong)total : ~0UL);
  if (!valid) {
    // As fault_at in request.hpp has it.
    const ulong bad = first_bad_weight(own, dims, IS_URN);
    fault.index += row;
    fault.values[0] = as_word(total);
    fault.values[1] = as_word(sum_of_weights(own, 0, dims));
    fault.values[2] = as_word(bad < dims ? (Real)bad : -1);
    fault.values[3] = as_word(bad < dims ? own[bad] : 0);
    report(POINTER(struct FaultSlot, faults), fault, false);
  }
}

__kernel void split_level(DRAW_PARAMETERS, ulong dims, ARRAY(weights), ulong weight_stride, ulong level) {
  const struct Draws draws = DRAWS;
  const ulong row = number_in_launch() / splits_at(level, dims);
  const ulong number = number_in_launch() - row * splits_at(level, dims);
  if (row >= draws.count) {
    return;
  }
  const ulong place = row * dims + 2 * number * level;
  const long count = draws.width == 8 ? ((__global long*)draws.out)[place] : ((__global int*)draws.out)[place];
  const struct Split split = split_at(POINTER(Real, weights) + row * weight_stride, dims, IS_URN, level, number);
  const long light =
      count > 0 ? draw_split(split, count, IS_URN, dims, level, number, generator_of(draws, row)) : count;
  store_integer(draws, row * dims + split.light_place, light);
  store_integer(draws, row * dims + split.heavy_place, count > 0 ? count - light : count);
}
