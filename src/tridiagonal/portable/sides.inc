// A Side holds one value of a right-hand side or a solution for each of kSides jobs, which share their matrix. The
// work on the matrix then serves them all. With one job, a Side is a Value.

WARPDICE_FORMULA Value* values_in(Side* side) { return (Value*)side; }

WARPDICE_FORMULA Side side_of(Value value) {
  Side side;
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kSides; ++k) {
    values_in(&side)[k] = value;
  }
  return side;
}

WARPDICE_FORMULA Side side_scaled_by(Side a, Real b) {
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kSides; ++k) {
    values_in(&a)[k] = scaled_by(values_in(&a)[k], b);
  }
  return a;
}

WARPDICE_FORMULA Side side_times(Side a, Value b) {
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kSides; ++k) {
    values_in(&a)[k] = times(values_in(&a)[k], b);
  }
  return a;
}

/// a + b * c.
WARPDICE_FORMULA Side side_plus_times(Side a, Value b, Side c) {
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kSides; ++k) {
    values_in(&a)[k] = plus_times(values_in(&a)[k], b, values_in(&c)[k]);
  }
  return a;
}
