// A work-item's generator of the engine `mwc`, as kernel/mwc.hpp has it.

WARPDICE_CONSTANT uint kMwcKind = wd_kind_mwc;

#include "../portable/mwc.inc"

typedef struct {
  struct MwcState state;
  /// The bits of the second normal of a pair, for f32 and for f64.
  ulong spare[2];
  bool holds_spare[2];
} wd_mwc;

WARPDICE_INLINE wd_mwc wd_mwc_at(ulong seed, ulong stream, ulong number) {
  const wd_mwc engine = {.state = mwc_seeded(seed, stream, number)};
  return engine;
}

WARPDICE_INLINE wd_mwc wd_mwc_load(const __global uint* states, ulong number) {
  const wd_mwc engine = {.state = mwc_loaded(states, number)};
  return engine;
}

WARPDICE_INLINE void wd_mwc_save(const wd_mwc* engine, __global uint* states, ulong number) {
  mwc_store(engine->state, states, number);
}

WARPDICE_INLINE void wd_mwc_discard(wd_mwc* engine, ulong words) {
  const wd_mwc skipped = {.state = mwc_skipped(engine->state, words)};
  *engine = skipped;
}

WARPDICE_INLINE uint wd_mwc_next(wd_mwc* engine) { return mwc_next(&engine->state); }

WARPDICE_INLINE ulong wide_mwc_word(wd_mwc* engine) {
  const uint low = wd_mwc_next(engine);
  return joined_halves(wd_mwc_next(engine), low);
}
