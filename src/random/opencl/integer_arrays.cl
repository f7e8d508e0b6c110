// Integers with an array for either end, with a work-item for each value.
#include "draws.cl"

/// As IntegerOperands has them. `least` and `most` are those of the output's type.
struct Ends {
  struct Fault fault;
  long low, high, least, most;
  uchar low_element, high_element, endpoint;
};

WARPDICE_INLINE long end_of(long scalar, const __global uchar* array, uint element, ulong place) {
  if (array == 0) {
    return scalar;
  }
  return element == kI32 ? ((const __global int*)array)[place] : ((const __global long*)array)[place];
}

__kernel void fill(DRAW_PARAMETERS, struct Ends ends, ARRAY(lows), ARRAY(highs), ARRAY(faults)) {
  const struct Draws draws = DRAWS;
  const ulong place = number_in_launch();
  if (place >= draws.count) {
    return;
  }
  const long low = end_of(ends.low, POINTER(uchar, lows), ends.low_element, place);
  const long high = end_of(ends.high, POINTER(uchar, highs), ends.high_element, place);
  if (integers_valid(low, high, ends.endpoint, ends.least, ends.most)) {
    store_whole(draws, place, draw_integer(integers_setup(low, high, ends.endpoint), generator_of(draws, place)));
    return;
  }
  store_whole(draws, place, ~0UL);
  ends.fault.index = place;
  ends.fault.values[0] = low;
  ends.fault.values[1] = high;
  report(POINTER(struct FaultSlot, faults), ends.fault, false);
}
