// Permutations. The draws' seed is that of permutation_seed().
#include "draws.cl"

typedef uint Element;
typedef struct Draws ShuffleJob;

WARPDICE_INLINE ulong place_taken_by(const ShuffleJob* draws, ulong row, ulong element) {
  const struct IntegersSetup up_to_itself = {0, element};
  return draw_integer(up_to_itself, wd_generator_at(draws->seed, draws->offset + row, element));
}

#define WARPDICE_FOR_ELEMENTS WARPDICE_INLINE
#include "random/shuffle.inc"

/// The lists are for the first `listed` elements of every row.
#define LIST_PARAMETERS DRAW_PARAMETERS, ulong size, ulong listed, ARRAY(first_taker), ARRAY(next_taker)

__kernel void list_takers(LIST_PARAMETERS) {
  const struct Draws draws = DRAWS;
  const ulong row = number_in_launch() / listed;
  const ulong element = number_in_launch() - row * listed;
  const ulong place = row < draws.count ? place_taken_by(&draws, row, element) : element;
  if (place != element) {
    POINTER(uint, next_taker)
    [number_in_launch()] = atomic_xchg(POINTER(uint, first_taker) + row * listed + place, (uint)element);
  }
}

/// It also clears the places that are left for insertion.
__kernel void trace_places(LIST_PARAMETERS) {
  const struct Draws draws = DRAWS;
  const ulong row = number_in_launch() / size;
  const ulong place = number_in_launch() - row * size;
  const ulong start = row * listed;
  if (row < draws.count) {
    store_integer(draws, number_in_launch(),
                  place < listed ? element_at(&draws, row, listed, place, POINTER(uint, first_taker) + start,
                                              POINTER(uint, next_taker) + start)
                                 : 0);
  }
}

__kernel void insert(DRAW_PARAMETERS, ulong size, ulong row, ulong first, ulong end) {
  const struct Draws draws = DRAWS;
  const ulong element = first + number_in_launch();
  if (element < end) {
    insert_element((__global char*)draws.out + row * size * draws.width, draws.width,
                   place_taken_by(&draws, row, element), element);
  }
}
