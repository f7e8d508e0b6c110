// Permutations on a GPU. Whoever includes this supplies Link, ShuffleJob and place_taken_by(job, row, element).
//
// In the CPU's shuffle, element i takes a place j <= i, and what was there moves to place i. So what ends at a place is
// the last element that took it. If none did, it is what the place got in its own turn, which is the same question
// about an earlier place and time. With a list of each place's takers, every place can answer that for itself.
//
// A link is an element's number. 0 ends a list, since element 0 takes no place but its own.

/// What ends at `place` of a row of `size`, given the row's lists.
WARPDICE_FOR_LINKS uint64_t element_at(const ShuffleJob* job, uint64_t row, uint64_t size, uint64_t place,
                                       const WARPDICE_GLOBAL Link* first_taker,
                                       const WARPDICE_GLOBAL Link* next_taker) {
  uint64_t before = size;
  uint64_t found = 0;
  // A place that its own element took holds that element.
  while (found == 0 && place != before) {
    for (Link taker = first_taker[place]; taker != 0; taker = next_taker[taker]) {
      found = taker < before && taker > found ? taker : found;
    }
    before = place;
    place = found == 0 ? place_taken_by(job, row, place) : place;
  }
  return found != 0 ? found : place;
}
