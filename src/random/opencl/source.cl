// What the sources of driver.cl share. A source defines Value and GROUP, includes this, and then defines:
//   struct Source, SOURCE_PARAMETERS, SOURCE   its data, the kernel's parameters for them, and their initialiser
//   make()    the values of a group's first attempt, with a bit for each that is not accepted
//   retry()   if REJECTS, one more attempt at one value, from attempt FIRST_RETRY on
// A source that rejects may define TABLE_WORDS. The driver then copies its parameter `table` to `local_table`.

struct Made {
  Value value[GROUP];
  uint unsettled;
};

struct Outcome {
  Value value;
  bool accepted;
};

/// As elements.cpp has it. Keys that come as arguments cost no instruction.
struct KeySchedule {
  struct PhiloxKey of_round[SUB_DRAWS][10];
  struct PhiloxKey of_attempt[3][SUB_DRAWS];
};

WARPDICE_INLINE struct Blocks first_blocks(const struct KeySchedule* keys, ulong stream, ulong group) {
  struct Blocks blocks = {{{0}}};
  WARPDICE_UNROLL
  for (uint k = 0; k < SUB_DRAWS; ++k) {
    blocks.item[k] = philox_counter(stream, group);
    WARPDICE_UNROLL
    for (uint round = 0; round < kPhiloxRounds; ++round) {
      blocks.item[k] = philox_round(blocks.item[k], keys->of_round[k][round]);
    }
  }
  return blocks;
}

/// An index that is not constant would move the whole schedule to slow memory.
WARPDICE_INLINE struct Keys keys_of(const struct KeySchedule* keys, struct Shape shape, ulong seed, uint attempt) {
  if (attempt > 2) {
    return attempt_keys(shape, seed, attempt);
  }
  struct Keys chosen = {{{0}}};
  WARPDICE_UNROLL
  for (uint k = 0; k < SUB_DRAWS; ++k) {
    const struct PhiloxKey first = keys->of_attempt[0][k];
    const struct PhiloxKey second = keys->of_attempt[1][k];
    const struct PhiloxKey third = keys->of_attempt[2][k];
    chosen.item[k].k0 = attempt == 0 ? first.k0 : attempt == 1 ? second.k0 : third.k0;
    chosen.item[k].k1 = attempt == 0 ? first.k1 : attempt == 1 ? second.k1 : third.k1;
  }
  return chosen;
}
