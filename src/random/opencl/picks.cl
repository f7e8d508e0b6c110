// The sampler PICK of portable/picks.inc, which needs no floating point. One of IS_INTEGERS, IS_THRESHOLD and
// IS_CATEGORICAL gives the type of its setup. If HAS_FAST_PATH, nearly every value is settled by the upper half of its
// word, and the rest start over at attempt 0.
#include "draws.cl"

typedef ulong Value;
#define GROUP 4
#define FIRST_RETRY (HAS_FAST_PATH ? 0 : 1)
#include "source.cl"

#define ROLE(role) NAMED(PICK, role)
#define SHAPE pick_shape(KIND)

#if defined(IS_INTEGERS)
typedef struct IntegersSetup Setup;
#elif defined(IS_THRESHOLD)
typedef ulong Setup;
#else
typedef struct AliasTable Setup;
#endif

struct Source {
  struct KeySchedule keys;
  Setup setup;
};

// clang-format off
#if defined(IS_CATEGORICAL)
#define SOURCE_PARAMETERS struct KeySchedule keys, ARRAY(columns), uint size
#define SOURCE {keys, {POINTER(struct AliasColumn, columns), size}}
#else
#define SOURCE_PARAMETERS struct KeySchedule keys, Setup setup
#define SOURCE {keys, setup}
#endif
// clang-format on

WARPDICE_INLINE struct Made make(const struct Source* source, struct Draws draws, ulong group, ulong first) {
  const struct Blocks blocks = first_blocks(&source->keys, draws.stream, group);
  struct Made made = {{0}, 0};
  WARPDICE_UNROLL
  for (uint slot = 0; slot < GROUP; ++slot) {
    const ulong word = integer_slot_noise(blocks, slot).word[0];
    const struct Pick pick =
        HAS_FAST_PATH ? ROLE(fast_path)(source->setup, high_half(word)) : ROLE(attempt)(source->setup, word);
    made.value[slot] = pick.value;
    made.unsettled |= pick.accepted ? 0 : 1U << slot;
  }
  return made;
}

WARPDICE_INLINE struct Outcome retry(const struct Source* source, struct Draws draws, ulong place, uint number) {
  const struct Keys keys = keys_of(&source->keys, SHAPE, draws.seed, number);
  const struct Pick pick =
      ROLE(attempt)(source->setup, integer_index_noise(keys, generator_of(draws, place), number).word[0]);
  const struct Outcome outcome = {pick.value, pick.accepted};
  return outcome;
}

#include "driver.cl"
