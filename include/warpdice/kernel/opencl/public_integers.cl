// What users call that has no floating point: engines of words, and picks.

/// The words of warpdice::Philox, and of cuRAND.
typedef struct {
  struct PhiloxKey key;
  ulong stream, number;
  struct PhiloxBlock block;
  uint slot;
} wd_philox;

/// `offset` counts words.
WARPDICE_INLINE wd_philox wd_philox_at(ulong seed, ulong stream, ulong offset) {
  const wd_philox engine = {seed_key(seed), stream, offset / 4, philox_block(seed_key(seed), stream, offset / 4),
                            offset % 4};
  return engine;
}

WARPDICE_INLINE uint wd_philox_next(wd_philox* engine) {
  const uint word = word_of(engine->block, engine->slot);
  if (++engine->slot == 4) {
    engine->slot = 0;
    engine->stream += ++engine->number == 0 ? 1 : 0;
    engine->block = philox_block(engine->key, engine->stream, engine->number);
  }
  return word;
}

typedef struct Mwc64xState wd_mwc64x;
WARPDICE_INLINE wd_mwc64x wd_mwc64x_from_stream(ulong base, ulong gap, ulong stream) {
  return mwc64x_stream(base, gap, stream);
}
WARPDICE_INLINE void wd_mwc64x_discard(wd_mwc64x* engine, ulong words) { *engine = mwc64x_skipped(*engine, words); }
WARPDICE_INLINE uint wd_mwc64x_next(wd_mwc64x* engine) { return mwc64x_next(engine); }

typedef struct KissState wd_kiss99;
WARPDICE_INLINE uint wd_kiss99_next(wd_kiss99* engine) { return kiss_next(engine); }

typedef struct {
  uint x;
} wd_park_miller;

WARPDICE_INLINE wd_park_miller wd_park_miller_at(ulong seed, ulong offset) {
  const wd_park_miller engine = {minimal_skipped(minimal_start(seed), kMinimalMultiplier, offset)};
  return engine;
}

WARPDICE_INLINE uint wd_park_miller_next(wd_park_miller* engine) {
  return engine->x = minimal_product(engine->x, kMinimalMultiplier);
}

/// From low to high - 1, or -1 if there is no such number.
WARPDICE_INLINE long wd_integers(wd_generator* generator, long low, long high) {
  const struct IntegersSetup setup = integers_setup(low, high, false);
  const wd_generator at = take_draw(generator);
  return low < high ? (long)draw_integer(setup, at) : -1;
}

WARPDICE_INLINE long wd_mwc_integers(wd_mwc* engine, long low, long high) {
  const struct IntegersSetup setup = integers_setup(low, high, false);
  struct Pick pick;
  do {
    pick = integers_attempt(setup, wide_mwc_word(engine));
  } while (low < high && !pick.accepted);
  return low < high ? (long)pick.value : -1;
}

WARPDICE_INLINE ulong wide_warp_word(wd_warp* warp) {
  const uint low = wd_warp_next(warp);
  return joined_halves(wd_warp_next(warp), low);
}

WARPDICE_INLINE long wd_warp_integers(wd_warp* warp, long low, long high) {
  const struct IntegersSetup setup = integers_setup(low, high, false);
  struct Pick kept = {(ulong)-1, low >= high};
  do {
    const struct Pick pick = integers_attempt(setup, wide_warp_word(warp));
    kept = kept.accepted ? kept : pick;
  } while (another_round(warp, !kept.accepted));
  return kept.value;
}

/// `table` is opencl::table_of() a Categorical with `size` weights.
WARPDICE_INLINE int wd_categorical(wd_generator* generator, const __global ulong* table, uint size) {
  const struct AliasTable columns = {(const __global struct AliasColumn*)table, size};
  return categorical_attempt(columns, pick_word(wd_kind_categorical, take_draw(generator), 0)).value;
}

WARPDICE_INLINE int wd_mwc_categorical(wd_mwc* engine, const __global ulong* table, uint size) {
  const struct AliasTable columns = {(const __global struct AliasColumn*)table, size};
  return categorical_attempt(columns, wide_mwc_word(engine)).value;
}

WARPDICE_INLINE int wd_warp_categorical(wd_warp* warp, const __global ulong* table, uint size) {
  const struct AliasTable columns = {(const __global struct AliasColumn*)table, size};
  return categorical_attempt(columns, wide_warp_word(warp)).value;
}
