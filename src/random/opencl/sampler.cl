// The sampler SAMPLER, with one set of parameters or, if HAS_ARRAYS, one for each element. If TABLE_BITS is
// defined, a CountTable settles nearly every value, and the rest start over at attempt 0.
#include "draws.cl"

#define ROLE(role) OWN_NAMED(SAMPLER, role)

#if IS_INTEGER
typedef ulong Value;
#define NO_VALUE (~0UL)
#else
typedef Real Value;
#define NO_VALUE not_a_number()
#endif
#define GROUP (IS_INTEGER || WARPDICE_BITS == 32 ? 4 : 2)
#if defined(TABLE_BITS)
#define FIRST_RETRY 0
#else
#define FIRST_RETRY (ROLE(traits)().has_squeeze ? 0 : 1)
#endif
#include "source.cl"

#if HAS_ARRAYS

#include "operands.cl"

struct Source {
  struct KeySchedule keys;
  struct Operands operands;
};

#define SOURCE_PARAMETERS struct KeySchedule keys, OPERAND_PARAMETERS
#define SOURCE {keys, OPERANDS}

WARPDICE_INLINE ROLE(Setup) setup_at(const struct Source* source, ulong place) {
  return ROLE(prepare)(parameters_at(&source->operands, offsets_along(&source->operands, place)));
}

#else

struct SharedSetup {
  ROLE(Setup) setup;
};

#if defined(TABLE_BITS)

struct Source {
  struct KeySchedule keys;
  struct SharedSetup shared;
  const __local uchar* cells;
  /// A cell's count is taken from here, upwards or downwards.
  ulong origin;
  int direction;
};

#define TABLE_WORDS ((1 << TABLE_BITS) / 8)
#define SOURCE_PARAMETERS \
  struct KeySchedule keys, struct SharedSetup shared, const __global ulong *table, ulong origin, int direction
#define SOURCE {keys, shared, (const __local uchar*)local_table, origin, direction}

#else

struct Source {
  struct KeySchedule keys;
  struct SharedSetup shared;
};

#define SOURCE_PARAMETERS struct KeySchedule keys, struct SharedSetup shared
#define SOURCE {keys, shared}

#endif

WARPDICE_INLINE ROLE(Setup) setup_at(const struct Source* source, ulong place) { return source->shared.setup; }

#endif

#if defined(TABLE_BITS)

WARPDICE_INLINE struct Made make(const struct Source* source, struct Draws draws, ulong group, ulong first) {
  const struct PhiloxBlock uppers = first_blocks(&source->keys, draws.stream, group).item[0];
  struct Made made = {{0}, 0};
  WARPDICE_UNROLL
  for (uint slot = 0; slot < GROUP; ++slot) {
    const int cell = source->cells[word_of(uppers, slot) >> (32 - TABLE_BITS)];
    made.value[slot] = source->origin + (long)cell * source->direction;
    made.unsettled |= cell == UNDECIDED ? 1U << slot : 0;
  }
  return made;
}

#else

WARPDICE_INLINE struct Made make(const struct Source* source, struct Draws draws, ulong group, ulong first) {
  const struct Blocks blocks = first_blocks(&source->keys, draws.stream, group);
  struct Made made = {{0}, 0};
  ulong bad_place = draws.count;
  struct TwoNoises noise;
  WARPDICE_UNROLL
  for (uint slot = 0; slot < GROUP; ++slot) {
    if (slot % 2 == 0) {
      noise = pair_noise(ROLE(traits)(), blocks, slot);
    }
    // Slots outside the output borrow the last element's parameters, and are never stored.
    const ulong place = min(first + slot, draws.count - 1);
#if HAS_ARRAYS
    const bool valid =
        takes_parameters(&source->operands, parameters_at(&source->operands, offsets_along(&source->operands, place)));
#else
    const bool valid = true;
#endif
    const Attempt attempt = ROLE(first)(setup_at(source, place), noise.item[slot % 2]);
    made.value[slot] = valid ? (Value)RESULT_OF(attempt.value) : NO_VALUE;
    made.unsettled |= attempt.accepted || !valid ? 0 : 1U << slot;
    bad_place = valid ? bad_place : min(bad_place, place);
  }
#if HAS_ARRAYS
  if (bad_place < draws.count) {
    report_element(&source->operands, offsets_along(&source->operands, bad_place));
  }
#endif
  return made;
}

#endif

WARPDICE_INLINE struct Outcome retry(const struct Source* source, struct Draws draws, ulong place, uint number) {
#if defined(TABLE_BITS)
  // Only a search has a table. Saying so lets the compiler drop the other method, and its registers.
  if (!is_searched(NAMED(SAMPLER, search)(setup_at(source, place)))) {
    const struct Outcome none = {NO_VALUE, true};
    return none;
  }
#endif
  const struct Shape shape = ROLE(traits)();
  const Noise noise =
      index_noise(shape, keys_of(&source->keys, shape, draws.seed, number), generator_of(draws, place), number);
  const Attempt attempt = ROLE(again)(setup_at(source, place), noise);
  const struct Outcome outcome = {(Value)RESULT_OF(attempt.value), attempt.accepted};
  return outcome;
}

#include "driver.cl"
