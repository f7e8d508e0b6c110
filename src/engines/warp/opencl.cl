// Jumps and fills of warp generators of LANES lanes, with a work-item for each lane.

#define WARPDICE_SUB_GROUP_SIZE get_max_sub_group_size()

// clang-format off
#include "warpdice/kernel/opencl/base.cl"
#include "warpdice/kernel/opencl/warp.cl"
#include "runtime/dialect.inc"
// clang-format on

struct Engine {
  uchar a[64], b[64], c[64], right[64];
  uint left, output;
};

struct Polynomial {
  uint terms[64];
};

WARPDICE_INLINE bool exists(ulong generators) { return number_in_launch() / LANES < generators; }

/// Work-items past the last generator still take part in each step, from a state of all ones.
WARPDICE_INLINE wd_warp loaded(const struct Engine* engine, const __global uint* states, ulong generators,
                               __local uint* room) {
  const uint lane = item_number() % LANES;
  wd_warp warp = {.lanes = LANES,
                  .left = engine->left,
                  .output = engine->output,
                  .buffered = BUFFERED,
                  .a = engine->a[lane],
                  .b = engine->b[lane],
                  .c = engine->c[lane],
                  .right = engine->right[lane],
                  .x = ~0U,
                  .y = ~0U,
                  .room = room};
  if (exists(generators) && states != 0) {
    load_lane(&warp, states);
  }
  return warp;
}

__kernel void jump(struct Engine engine, ulong generators, ARRAY(from), ARRAY(to), struct Polynomial polynomial) {
  __local uint room[MAX_ITEMS];
  wd_warp warp = loaded(&engine, POINTER(uint, from), generators, room);
  wd_warp sum = {.buffered = BUFFERED};
  for (uint term = 0; term < 32 * LANES * (1 + BUFFERED); ++term) {
    const uint mask = 0U - ((polynomial.terms[term / 32] >> (term % 32)) & 1U);
    sum.x ^= warp.x & mask;
    sum.y ^= warp.y & mask;
    wd_warp_next(&warp);
  }
  if (exists(generators)) {
    wd_warp_save(&sum, POINTER(uint, to));
  }
}

__kernel void fill(struct Engine engine, ulong generators, ARRAY(states), ulong steps, ARRAY(out)) {
  __local uint room[MAX_ITEMS];
  wd_warp warp = loaded(&engine, POINTER(uint, states), generators, room);
  const ulong first = number_in_launch() / LANES * steps * LANES + item_number() % LANES;
  for (ulong step = 0; step < steps; ++step) {
    const uint word = wd_warp_next(&warp);
    if (exists(generators)) {
      POINTER(uint, out)[first + step * LANES] = word;
    }
  }
  if (exists(generators)) {
    wd_warp_save(&warp, POINTER(uint, states));
  }
}
