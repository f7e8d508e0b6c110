// George Marsaglia's multiply-with-carry generator, of lag 3 in base b = 2^32.
//
// Read as one number, a state is a residue modulo m = multiplier * b^3 - 1, and a step divides it by b (Couture and
// L'Ecuyer, 1997). So a skip is a modular product, and the step itself is the reduction of Montgomery's method.

WARPDICE_CONSTANT uint32_t kMwcMultiplier = 3487286589U;

/// The digits of the residue, lowest first: the last three values from oldest to newest, and then the carry.
struct MwcState {
  uint32_t x, y, z, c;
};

WARPDICE_INLINE uint32_t mwc_next(struct MwcState* state) {
  const uint64_t sum = wide_product(state->x, kMwcMultiplier) + state->c;
  const struct MwcState next = {state->y, state->z, low_half(sum), high_half(sum)};
  *state = next;
  return next.z ^ next.c;
}

/// state * jump / b^4 modulo m. The jump of n words is b^(4 - n), so the product of two jumps is a jump too.
WARPDICE_INLINE struct MwcState mwc_jumped(struct MwcState state, struct MwcState jump) {
  const uint32_t digits[4] = {jump.x, jump.y, jump.z, jump.c};
  struct MwcState sum = {0, 0, 0, 0};
  // The sum stays below 2 m, so its top digit has 33 bits.
  uint64_t top = 0;
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < 4; ++k) {  // NOLINT(modernize-loop-convert): this is OpenCL C too
    const uint64_t x = wide_product(state.x, digits[k]) + sum.x;
    const uint64_t y = wide_product(state.y, digits[k]) + sum.y + high_half(x);
    const uint64_t z = wide_product(state.z, digits[k]) + sum.z + high_half(y);
    const uint64_t c = wide_product(state.c, digits[k]) + low_half(top) + high_half(z);
    const uint64_t stepped = wide_product(low_half(x), kMwcMultiplier) + low_half(c);
    sum.x = low_half(y);
    sum.y = low_half(z);
    sum.z = low_half(stepped);
    top = (top >> 32) + high_half(c) + high_half(stepped);
  }
  // To subtract m is to add 1 and take the multiplier from the top. The sum is never m itself, since m is prime.
  const uint32_t excess = top >= kMwcMultiplier ? 1U : 0U;
  const uint64_t low = joined_halves(sum.y, sum.x) + excess;
  const uint64_t high = joined_halves(low_half(top) - excess * kMwcMultiplier, sum.z) + (low < excess ? 1U : 0U);
  const struct MwcState jumped = {low_half(low), high_half(low), low_half(high), high_half(high)};
  return jumped;
}

/// Takes a jump so many times.
WARPDICE_INLINE struct MwcState mwc_jumped_times(struct MwcState state, struct MwcState jump, uint64_t times) {
  for (; times != 0; times /= 2) {
    if (times % 2 == 1) {
      state = mwc_jumped(state, jump);
    }
    if (times > 1) {
      jump = mwc_jumped(jump, jump);
    }
  }
  return state;
}

WARPDICE_INLINE struct MwcState mwc_skipped(struct MwcState state, uint64_t words) {
  const struct MwcState one_word = {0, 0, 0, 1};
  return mwc_jumped_times(state, one_word, words);
}

WARPDICE_INLINE struct MwcState mwc_jump_of(uint64_t words) {
  const struct MwcState no_words = {1, 0, 0, 0U - kMwcMultiplier};
  return mwc_skipped(no_words, words);
}

/// The words from one generator to the next are 2^63 over the golden ratio, so 2^64 generators fit in the period. With
/// a power of two, the states of some generators would be those of others times a small power of two.
WARPDICE_CONSTANT uint64_t kMwcSpacing = 0x4f1bbcdcbfa53e0aUL;

WARPDICE_INLINE struct MwcState mwc_spaced(struct MwcState state, uint64_t spacings) {
  const struct MwcState jump_of_spacing = {0x1c7187adU, 0xe83b34f2U, 0x57286706U, 0x75e3a48eU};
  return mwc_jumped_times(state, jump_of_spacing, spacings);
}

/// The low halves of the stream and of the generator's number count spacings from a start that all else is hashed into.
WARPDICE_INLINE struct MwcState mwc_seeded(uint64_t seed, uint64_t stream, uint64_t generator) {
  const struct PhiloxBlock hash =
      philox_block(derived_key(seed, kAlgorithmVersion, kMwcKind, 32, 0, 0), high_half(stream), high_half(generator));
  // With this carry, the state is neither 0 nor m.
  const struct MwcState start = {hash.c0, hash.c1, hash.c2, 1U + high_half(wide_product(hash.c3, kMwcMultiplier - 2U))};
  return mwc_spaced(start, joined_halves(low_half(stream), low_half(generator)));
}

/// Generator `number` of an array of states.
WARPDICE_INLINE struct MwcState mwc_loaded(const WARPDICE_GLOBAL uint32_t* states, uint64_t number) {
  const struct MwcState state = {states[4 * number], states[4 * number + 1], states[4 * number + 2],
                                 states[4 * number + 3]};
  return state;
}

WARPDICE_INLINE void mwc_store(struct MwcState state, WARPDICE_GLOBAL uint32_t* states, uint64_t number) {
  states[4 * number] = state.x;
  states[4 * number + 1] = state.y;
  states[4 * number + 2] = state.z;
  states[4 * number + 3] = state.c;
}
