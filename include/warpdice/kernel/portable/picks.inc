// Picks: samplers that choose an integer with one 64-bit word, in integer arithmetic and one value at a time.
//
// A fast path reads only the upper half of the word. That nearly always settles the value, and it then gives what the
// full attempt would give, for half the random bits.

struct Pick {
  uint64_t value;
  bool accepted;
};

/// low to low + last, modulo 2^64.
struct IntegersSetup {
  uint64_t low, last;
};

WARPDICE_INLINE struct IntegersSetup integers_setup(int64_t low, int64_t high, bool endpoint) {
  const struct IntegersSetup setup = {(uint64_t)low, (uint64_t)high - (uint64_t)low - (endpoint ? 0U : 1U)};
  return setup;
}

/// Whether the range has a value, and none that the output's type cannot hold.
WARPDICE_INLINE bool integers_valid(int64_t low, int64_t high, bool endpoint, int64_t type_min, int64_t type_max) {
  return low >= type_min && (endpoint ? low <= high && high <= type_max : low < high && high - 1 <= type_max);
}

/// Lemire, "Fast random integer generation in an interval" (2019).
WARPDICE_INLINE struct Pick integers_attempt(struct IntegersSetup setup, uint64_t word) {
  const uint64_t count = setup.last + 1;
  const uint64_t rest = word * count;
  const struct Pick pick = {setup.low + (count == 0 ? word : high_product(word, count)),
                            rest >= count || rest >= (0 - count) % count};
  return pick;
}

/// For a `last` below 2^32 - 1. The lower half could not carry into the value, nor leave a rest that is rejected.
WARPDICE_INLINE struct Pick integers_fast_path(struct IntegersSetup setup, uint32_t upper) {
  const uint64_t product = wide_product(upper, low_half(setup.last) + 1U);
  const struct Pick pick = {setup.low + high_half(product), low_half(product) - 1U < ~low_half(setup.last)};
  return pick;
}

/// `threshold` is the probability times 2^63.
WARPDICE_INLINE struct Pick bernoulli_attempt(uint64_t threshold, uint64_t word) {
  const struct Pick pick = {word / 2 < threshold ? 1U : 0U, true};
  return pick;
}

WARPDICE_INLINE struct Pick bernoulli_fast_path(uint64_t threshold, uint32_t upper) {
  const struct Pick pick = {upper / 2 < high_half(threshold) ? 1U : 0U, upper / 2 != high_half(threshold)};
  return pick;
}

/// Walker's alias method (1977): a column keeps threshold / 2^64 of its draws, and gives the rest to its alias.
struct AliasColumn {
  uint64_t threshold, alias;
};

struct AliasTable {
  const WARPDICE_GLOBAL struct AliasColumn* columns;
  uint32_t size;
};

WARPDICE_INLINE struct Pick categorical_attempt(struct AliasTable table, uint64_t word) {
  const uint64_t own = high_product(word, table.size);
  const struct AliasColumn column = table.columns[own];
  const struct Pick pick = {word * table.size < column.threshold ? own : column.alias, true};
  return pick;
}

WARPDICE_INLINE struct Pick categorical_fast_path(struct AliasTable table, uint32_t upper) {
  const uint64_t product = wide_product(upper, table.size);
  const struct AliasColumn column = table.columns[high_half(product)];
  // The lower half adds less than `size` to the place within the column.
  const uint32_t place = low_half(product);
  const uint32_t room = high_half(column.threshold) - place;
  const uint64_t keeps = 0 - (uint64_t)(place < high_half(column.threshold));
  const struct Pick pick = {(high_half(product) & keeps) | (column.alias & ~keeps),
                            (room < ~place ? room : ~place) >= table.size};
  return pick;
}
