// The samplers of portable/picks.inc, which need no floating point. One of INTEGERS, BERNOULLI and CATEGORICAL is
// defined. If GLANCES, nearly every value is settled by the upper half of its word, and the rest start over at attempt
// 0.
#include "draws.cl"

typedef ulong Value;
#define GROUP 4
#define FIRST_RETRY (GLANCES ? 0 : 1)
#include "source.cl"

#if defined(INTEGERS)
typedef struct IntegersSetup Setup;
#define ROLE(role) integers_##role
#define SHAPE pick_shape(wd_kind_integers)
#elif defined(BERNOULLI)
typedef ulong Setup;
#define ROLE(role) bernoulli_##role
#define SHAPE pick_shape(wd_kind_bernoulli)
#else
typedef struct AliasTable Setup;
#define ROLE(role) categorical_##role
#define SHAPE pick_shape(wd_kind_categorical)
#endif

struct Source {
  struct KeySchedule keys;
  Setup setup;
};

// clang-format off
#if defined(CATEGORICAL)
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
    const ulong word = whole_slot_noise(blocks, slot).word[0];
    const struct Pick pick =
        GLANCES ? ROLE(glance)(source->setup, high_half(word)) : ROLE(attempt)(source->setup, word);
    made.value[slot] = pick.value;
    made.unsettled |= pick.accepted ? 0 : 1U << slot;
  }
  return made;
}

WARPDICE_INLINE struct Outcome retry(const struct Source* source, struct Draws draws, ulong place, uint number) {
  const struct Keys keys = keys_of(&source->keys, SHAPE, draws.seed, number);
  const struct Pick pick =
      ROLE(attempt)(source->setup, whole_index_noise(keys, generator_of(draws, place), number).word[0]);
  const struct Outcome outcome = {pick.value, pick.accepted};
  return outcome;
}

#include "driver.cl"
