// The generic OpenCL driver: one kernel fills from any source of values (source.cl).
//
// A work-group takes a tile: a power of two of steps, in each of which a work-item makes one group of values. Tiles are
// aligned to the index of the draw, not to the output, so the upper half of the Philox counter is the same throughout.

// Steps side by side share the loading of keys and coefficients. It is known to repay the longer build on NVIDIA's
// GPUs.
#if !defined(WARPDICE_HAS_PTX)
#undef UNROLL
#define UNROLL 1
#endif

#if IS_INTEGER

WARPDICE_INLINE void store_one(struct Draws draws, ulong place, Value value) { store_integer(draws, place, value); }

WARPDICE_INLINE void store_aligned(struct Draws draws, ulong first, struct Made made) {
  const ulong4 values = (ulong4)(made.value[0], made.value[1], made.value[2], made.value[3]);
  if (draws.width == 8) {
    ((__global ulong2*)(draws.out + 8 * first))[0] = values.lo;
    ((__global ulong2*)(draws.out + 8 * first))[1] = values.hi;
  } else if (draws.width == 4) {
    *(__global uint4*)(draws.out + 4 * first) = convert_uint4(values);
  } else if (draws.width == 2) {
    *(__global ushort4*)(draws.out + 2 * first) = convert_ushort4(values);
  } else {
    *(__global uchar4*)(draws.out + first) = convert_uchar4(values);
  }
}

#else

WARPDICE_INLINE void store_one(struct Draws draws, ulong place, Value value) {
  ((__global Value*)draws.out)[place] = value;
}

WARPDICE_INLINE void store_aligned(struct Draws draws, ulong first, struct Made made) {
#if GROUP == 4
  const uint4 words =
      (uint4)(as_uint(made.value[0]), as_uint(made.value[1]), as_uint(made.value[2]), as_uint(made.value[3]));
#else
  const uint4 words = (uint4)(as_uint2(made.value[0]), as_uint2(made.value[1]));
#endif
  *(__global uint4*)((__global Value*)draws.out + first) = words;
}

#endif

/// A place before the output has wrapped to a huge number.
WARPDICE_INLINE void store_anywhere(struct Draws draws, ulong first, struct Made made) {
  WARPDICE_UNROLL
  for (uint slot = 0; slot < GROUP; ++slot) {
    if (first + slot < draws.count) {
      store_one(draws, first + slot, made.value[slot]);
    }
  }
}

WARPDICE_INLINE struct Made make_step(const struct Source* source, struct Draws draws, ulong first_index, uint step) {
  const ulong first_group = first_index / GROUP;
  const uint in_tile = step * group_size() + item_number();
  const ulong group = joined_halves(high_half(first_group), low_half(first_group) + in_tile);
  return make(source, draws, group, first_index - draws.offset + in_tile * GROUP);
}

/// Writes a tile, and returns a bit for each of this work-item's values that is not yet settled.
WARPDICE_INLINE uint fill_tile(const struct Source* source, struct Draws draws, ulong first_index, uint steps) {
  const uint step_size = group_size() * GROUP;
  const ulong tile_first = first_index - draws.offset;
  const ulong own_first = tile_first + item_number() * GROUP;
  const bool starts_inside = tile_first < draws.count;
  const size_t address = (size_t)draws.out + tile_first * draws.width;
  const bool aligned =
      starts_inside && draws.count - tile_first >= steps * step_size && (address & (GROUP * draws.width - 1) & 15) == 0;
  uint unsettled = 0;
  if (UNROLL > 1 && aligned) {
    _Pragma("unroll 1") for (uint first_step = 0; first_step < steps; first_step += UNROLL) {
      WARPDICE_UNROLL
      for (uint k = 0; k < UNROLL; ++k) {
        const struct Made made = make_step(source, draws, first_index, first_step + k);
        store_aligned(draws, own_first + (first_step + k) * step_size, made);
        unsettled |= made.unsettled << ((first_step + k) * GROUP);
      }
    }
  } else if (starts_inside || group_number() == 0) {
    _Pragma("unroll 1") for (uint step = 0; step < steps; ++step) {
      const struct Made made = make_step(source, draws, first_index, step);
      if (aligned) {
        store_aligned(draws, own_first + step * step_size, made);
      } else {
        store_anywhere(draws, own_first + step * step_size, made);
      }
      unsettled |= made.unsettled << (step * GROUP);
    }
  }
  return unsettled;
}

#if REJECTS

/// Adds the places in the tile of this work-item's unsettled values.
WARPDICE_INLINE void enqueue_unsettled(uint unsettled, __local ushort* queue, __local uint* queued) {
  for (uint end = unsettled != 0 ? atomic_add(queued, popcount(unsettled)) : 0; unsettled != 0; ++end) {
    const uint bit = 31 - clz(unsettled);
    queue[end] = (bit / GROUP * group_size() + item_number()) * GROUP + bit % GROUP;
    unsettled ^= 1U << bit;
  }
}

/// One attempt a turn: a work-item whose value is settled goes on to its next, and does not wait for the others'.
WARPDICE_INLINE void settle(const struct Source* source, struct Draws draws, ulong first_index,
                            const __local ushort* queue, uint queued) {
  uint attempt = FIRST_RETRY;
  for (uint entry = item_number(); entry < queued;) {
    const ulong place = first_index + queue[entry] - draws.offset;
    bool settled = place >= draws.count;
    if (!settled) {
      const struct Outcome retried = retry(source, draws, place, attempt);
      settled = retried.accepted;
      if (settled) {
        store_one(draws, place, retried.value);
      }
    }
    entry += settled ? group_size() : 0;
    attempt = settled ? FIRST_RETRY : attempt + 1;
  }
}

#endif

__kernel void fill(DRAW_PARAMETERS, uint steps, SOURCE_PARAMETERS) {
  const struct Draws draws = DRAWS;
#if defined(TABLE_WORDS)
  __local ulong local_table[TABLE_WORDS];
  for (uint k = item_number(); k < TABLE_WORDS; k += group_size()) {
    local_table[k] = table[k];
  }
#endif
  const struct Source source = SOURCE;
  const ulong tile_size = steps * group_size() * GROUP;
  const ulong first_index = (draws.offset & ~(tile_size - 1)) + group_number() * tile_size;
#if REJECTS
  __local ushort queue[MAX_ITEMS * 32];
  __local uint queued;
  if (item_number() == 0) {
    queued = 0;
  }
  group_barrier();
  enqueue_unsettled(fill_tile(&source, draws, first_index, steps), queue, &queued);
  // This also orders the first attempts' stores before those that replace them.
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  settle(&source, draws, first_index, queue, queued);
#else
  fill_tile(&source, draws, first_index, steps);
#endif
}
