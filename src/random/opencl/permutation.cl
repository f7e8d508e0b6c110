// Permutations. The draws' seed is that of permutation_seed().
#include "draws.cl"

typedef uint Link;
typedef struct Draws ShuffleJob;

WARPDICE_INLINE ulong place_taken_by(const ShuffleJob* draws, ulong row, ulong element) {
  const struct IntegersSetup up_to_itself = {0, element};
  return draw_integer(up_to_itself, wd_generator_at(draws->seed, draws->offset + row, element));
}

#define WARPDICE_FOR_LINKS WARPDICE_INLINE
#include "random/shuffle.inc"

__kernel void list_takers(DRAW_PARAMETERS, ulong size, ARRAY(first_taker), ARRAY(next_taker)) {
  const struct Draws draws = DRAWS;
  const ulong row = number_in_launch() / size;
  const ulong element = number_in_launch() - row * size;
  const ulong place = row < draws.count ? place_taken_by(&draws, row, element) : element;
  if (place != element) {
    POINTER(Link, next_taker)
    [number_in_launch()] = atomic_xchg(POINTER(Link, first_taker) + row * size + place, (Link)element);
  }
}

__kernel void trace_places(DRAW_PARAMETERS, ulong size, ARRAY(first_taker), ARRAY(next_taker)) {
  const struct Draws draws = DRAWS;
  const ulong row = number_in_launch() / size;
  const ulong start = row * size;
  if (row < draws.count) {
    store_integer(draws, number_in_launch(),
                  element_at(&draws, row, size, number_in_launch() - start, POINTER(Link, first_taker) + start,
                             POINTER(Link, next_taker) + start));
  }
}
