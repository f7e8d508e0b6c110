// Permutations on a GPU. Whoever includes this supplies ShuffleJob, place_taken_by(job, row, element), and an
// atomic_max() for the type Element.
//
// In the CPU's shuffle, element i takes a place j <= i, and what was there moves to place i. Two methods give its
// result in parallel: lists for short rows and for the start of long ones, and insertion for the rest.

// Lists. What ends at a place is the last element that took it. If none did, it is what the place got in its own turn,
// which is the same question about an earlier place and time. With a list of each place's takers, every place can
// answer that for itself.
//
// A link is an element's number. 0 ends a list, since element 0 takes no place but its own.

/// What ends at `place` of a row of `size`, given the row's lists.
WARPDICE_STEP uint64_t element_at(const ShuffleJob* job, uint64_t row, uint64_t size, uint64_t place,
                                  const WARPDICE_GLOBAL uint32_t* first_taker,
                                  const WARPDICE_GLOBAL uint32_t* next_taker) {
  uint64_t before = size;
  uint64_t found = 0;
  // A place that its own element took holds that element.
  while (found == 0 && place != before) {
    for (uint32_t taker = first_taker[place]; taker != 0; taker = next_taker[taker]) {
      found = taker < before && taker > found ? taker : found;
    }
    before = place;
    place = found == 0 ? place_taken_by(job, row, place) : place;
  }
  return found != 0 ? found : place;
}

// Insertion, in the output itself. Read each place as a link to the place that it names. The shuffle then puts i into a
// cycle right after j, so in the end only greater elements lie between j and i, and the first lesser one comes after
// them all. Element i therefore reaches its place if it starts at j and passes every greater element: of two that meet
// at a place, the greater stays, and the lesser goes on to the place that the greater names. No element can pass its
// final place, so the order of the meetings does not matter. Places start as 0, and element 0 is the one left over.

/// Brings an element to a place of a row whose places are `width` bytes apart. Returns the element that it meets.
WARPDICE_FOR_ELEMENTS Element offer(WARPDICE_GLOBAL char* row, uint32_t width, Element place, Element element) {
  return atomic_max((WARPDICE_GLOBAL Element*)(row + (uint64_t)place * width), element);
}

WARPDICE_FOR_ELEMENTS void insert_element(WARPDICE_GLOBAL char* row, uint32_t width, Element place, Element element) {
  while (element != 0) {
    const Element met = offer(row, width, place, element);
    place = max(met, element);
    element = min(met, element);
  }
}
