// Raw words.
#include "draws.cl"

typedef uint Value;
#define GROUP 4
#include "source.cl"

struct Source {
  struct KeySchedule keys;
};

#define SOURCE_PARAMETERS struct KeySchedule keys
#define SOURCE {keys}

WARPDICE_INLINE struct Made make(const struct Source* source, struct Draws draws, ulong group, ulong first) {
  const struct PhiloxBlock block =
      first_blocks(&source->keys, draws.stream, group | ((ulong)draws.quarter << 62)).item[0];
  const struct Made made = {{block.c0, block.c1, block.c2, block.c3}, 0};
  return made;
}

#include "driver.cl"
