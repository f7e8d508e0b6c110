// A work-item's lane of a warp generator. Lanes swap words by shuffles where there are any, or else in local memory.

// Sub-groups are used where WARPDICE_SUB_GROUP_SIZE gives their size: Intel's compiler for CPUs crashes on large
// kernels that find it out as they run. PoCL's shuffles are local memory anyway, and version 7 gets one in a branch
// wrong.
#if defined(WARPDICE_SUB_GROUP_SIZE) && !defined(WARPDICE_HAS_PTX) && !defined(POCL_DEVICE_ADDRESS_BITS)
#if defined(cl_khr_subgroup_shuffle) && (defined(cl_khr_subgroups) || defined(__opencl_c_subgroups))
#define WARPDICE_SUB_GROUP_SHUFFLE sub_group_shuffle
#elif defined(cl_intel_subgroups)
#define WARPDICE_SUB_GROUP_SHUFFLE intel_sub_group_shuffle
#endif
#endif

enum { wd_output_mixed, wd_output_sum, wd_output_state };

typedef struct {
  uint lanes, left, output;
  bool buffered;
  /// This lane's entries in the engine's tables.
  uint a, b, c, right;
  uint x, y;
  /// While other generators of its group still draw, one that has finished goes through the motions.
  bool is_waiting;
  __local uint* room;
} wd_warp;

WARPDICE_INLINE uint items_in_group(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

WARPDICE_INLINE uint item_in_group(void) {
  return get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2));
}

WARPDICE_INLINE ulong item_in_launch(void) {
  const ulong group =
      get_group_id(0) + (ulong)get_num_groups(0) * (get_group_id(1) + (ulong)get_num_groups(1) * get_group_id(2));
  return group * items_in_group() + item_in_group();
}

/// The same in the whole group.
WARPDICE_INLINE bool can_shuffle(uint lanes) {
#if defined(WARPDICE_SUB_GROUP_SHUFFLE)
  return WARPDICE_SUB_GROUP_SIZE % lanes == 0;
#elif defined(WARPDICE_HAS_PTX) && !defined(WARPDICE_NO_SHUFFLES)
  return lanes <= 32 && items_in_group() % 32 == 0;
#else
  return false;
#endif
}

WARPDICE_INLINE uint x_of_lane(const wd_warp* warp, uint lane) {
  if (can_shuffle(warp->lanes)) {
#if defined(WARPDICE_SUB_GROUP_SHUFFLE)
    return WARPDICE_SUB_GROUP_SHUFFLE(warp->x, get_sub_group_local_id() / warp->lanes * warp->lanes + lane);
#elif defined(WARPDICE_HAS_PTX)
    uint x;
    asm volatile("shfl.sync.idx.b32 %0, %1, %2, %3, 0xffffffff;"
                 : "=r"(x)
                 : "r"(warp->x), "r"(lane), "r"(((32 - warp->lanes) << 8) | 31));
    return x;
#endif
  }
  return warp->room[item_in_group() / warp->lanes * warp->lanes + lane];
}

/// This lane's next word.
WARPDICE_INLINE uint wd_warp_next(wd_warp* warp) {
  if (!can_shuffle(warp->lanes)) {
    barrier(CLK_LOCAL_MEM_FENCE);
    warp->room[item_in_group()] = warp->x;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  const uint a = x_of_lane(warp, warp->a);
  const uint b = x_of_lane(warp, warp->b);
  const uint next = warp_next(a, b, warp->left, warp->right) ^ (warp->buffered ? warp->y : 0);
  const uint c = warp->buffered ? x_of_lane(warp, warp->c) : 0;
  warp->x = warp->is_waiting ? warp->x : next;
  warp->y = warp->is_waiting ? warp->y : c;
  return warp->output == wd_output_mixed ? warp_mixed(a, b) : warp->output == wd_output_sum ? a + b : next;
}

/// Whether there must be another round, since some lane here or in a generator that steps with this one wants it.
WARPDICE_INLINE bool another_round(wd_warp* warp, bool wanted) {
  bool by_own = false;
  bool by_any = false;
  if (can_shuffle(32)) {
#if defined(WARPDICE_SUB_GROUP_SHUFFLE)
    for (uint first = 0; first < get_sub_group_size(); first += 32) {
      const bool is_own = get_sub_group_local_id() - first < 32;
      const bool by_this = sub_group_any(wanted && is_own) != 0;
      by_own = is_own ? by_this : by_own;
      by_any = by_any || by_this;
    }
#elif defined(WARPDICE_HAS_PTX)
    uint lanes;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
                 : "=r"(lanes)
                 : "r"((uint)wanted));
    return lanes != 0;
#endif
  } else {
    // A generator's first word says it for the generator, and word 1 for the group.
    __local uint* const own = warp->room + item_in_group() / 32 * 32;
    barrier(CLK_LOCAL_MEM_FENCE);
    warp->room[item_in_group()] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (wanted) {
      atomic_or(own, 1);
      atomic_or(warp->room + 1, 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    by_own = *own != 0;
    by_any = warp->room[1] != 0;
  }
  warp->is_waiting = by_any && !by_own;
  return by_any;
}

WARPDICE_INLINE void load_lane(wd_warp* warp, const __global uint* states) {
  warp->x = states[item_in_launch() * (warp->buffered ? 2 : 1)];
  warp->y = warp->buffered ? states[item_in_launch() * 2 + 1] : 0;
}

/// Writes the state to the place that it came from.
WARPDICE_INLINE void wd_warp_save(const wd_warp* warp, __global uint* states) {
  states[item_in_launch() * (warp->buffered ? 2 : 1)] = warp->x;
  if (warp->buffered) {
    states[item_in_launch() * 2 + 1] = warp->y;
  }
}

WARPDICE_CONSTANT uchar kStandardTables[4][32] = {
    WARPDICE_STANDARD_A, WARPDICE_STANDARD_B, {0}, WARPDICE_STANDARD_RIGHT};
WARPDICE_CONSTANT uchar kBufferedTables[4][32] = {WARPDICE_BUFFERED_A, WARPDICE_BUFFERED_B, WARPDICE_BUFFERED_C,
                                                  WARPDICE_BUFFERED_RIGHT};

typedef enum { wd_engine_warp, wd_engine_warp_standard, wd_engine_warp_buffered, wd_engine_warp_correlated } wd_engine;

/// Loads generator n for work-items 32 n to 32 n + 31 of the launch, counting group by group. `room` has a word for
/// each work-item of the group.
WARPDICE_INLINE wd_warp wd_warp_load(wd_engine engine, const __global uint* states, __local uint* room) {
  const uint lane = item_in_group() % 32;
  wd_warp warp = {.lanes = 32, .buffered = engine == wd_engine_warp_buffered, .room = room};
  warp.left = warp.buffered ? WARPDICE_BUFFERED_LEFT : WARPDICE_STANDARD_LEFT;
  warp.output = engine == wd_engine_warp              ? wd_output_mixed
                : engine == wd_engine_warp_correlated ? wd_output_state
                                                      : wd_output_sum;
  __constant uchar(*const tables)[32] = warp.buffered ? kBufferedTables : kStandardTables;
  warp.a = tables[0][lane];
  warp.b = tables[1][lane];
  warp.c = tables[2][lane];
  warp.right = tables[3][lane];
  load_lane(&warp, states);
  return warp;
}
