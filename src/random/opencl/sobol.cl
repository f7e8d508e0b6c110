// Sobol points, as normals if AS_NORMALS. A slab is 2^slab_bits points. A work-item follows one coordinate through
// STEPS slabs: it then changes by one xor.
#include "draws.cl"

__kernel void fill(DRAW_PARAMETERS, uint dims, uint slab_bits, uint groups_in_a_slab, ARRAY(directions), ARRAY(keys)) {
  const struct Draws draws = DRAWS;
  const uint slab_size = dims << slab_bits;
  const uint in_slab = (uint)(group_number() % groups_in_a_slab) * group_size() + item_number();
  if (in_slab >= slab_size) {
    return;
  }
  const uint dim = in_slab % dims;
  const ulong first_slab = ((draws.offset >> slab_bits) / STEPS + group_number() / groups_in_a_slab) * STEPS;
  const ulong first_point = (first_slab << slab_bits) + in_slab / dims;
  const struct Scrambling scrambling = scrambling_of(POINTER(const ulong, keys), dims, dim);
  const __global ulong* const of_dim = POINTER(const ulong, directions) + dim;
  // As SobolTables::slab_change says.
  const Word every_change = (Word)of_dim[(slab_bits - 1) * dims];
  Word digits = sobol_digits(POINTER(const ulong, directions), dims, first_point, dim);
  // It wraps to a huge number before the output.
  ulong place = (first_point - draws.offset) * dims + dim;
  for (uint step = 1; step <= STEPS; ++step, place += slab_size) {
    if (place < draws.count * dims) {
      ((__global Real*)draws.out)[place] = sobol_value(digits, scrambling, AS_NORMALS);
    }
    const uint level = 31 - clz(step & -step);
    digits ^= every_change ^ (Word)of_dim[(slab_bits + level) * dims];
  }
}
