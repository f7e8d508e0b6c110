// The steps of the older engines. Whoever includes this supplies multiply_modulo, for 64 bits.

WARPDICE_INLINE uint64_t power_modulo(uint64_t base, uint64_t exponent, uint64_t modulus) {
  uint64_t power = 1;
  for (; exponent != 0; exponent /= 2) {
    if (exponent % 2 == 1) {
      power = multiply_modulo(power, base, modulus);
    }
    base = multiply_modulo(base, base, modulus);
  }
  return power;
}

// David B. Thomas's MWC64X (2011), a multiply-with-carry generator after George Marsaglia.

WARPDICE_CONSTANT uint64_t kMwc64xMultiplier = 4294883355U;
WARPDICE_CONSTANT uint64_t kMwc64xModulus = 0xfffeb81affffffffUL;  // the multiplier * 2^32 - 1
WARPDICE_CONSTANT uint64_t kMwc64xPeriod = 0x7fff5c0d7fffffffUL;   // (the modulus - 1) / 2

struct Mwc64xState {
  uint32_t x, c;
};

WARPDICE_INLINE uint32_t mwc64x_next(struct Mwc64xState* state) {
  const uint32_t word = state->x ^ state->c;
  const uint64_t next = kMwc64xMultiplier * state->x + state->c;
  state->x = (uint32_t)next;
  state->c = (uint32_t)(next >> 32);
  return word;
}

WARPDICE_INLINE struct Mwc64xState mwc64x_skipped(struct Mwc64xState state, uint64_t words) {
  const uint64_t value = multiply_modulo(kMwc64xMultiplier * state.x + state.c,
                                         power_modulo(kMwc64xMultiplier, words, kMwc64xModulus), kMwc64xModulus);
  const struct Mwc64xState skipped = {(uint32_t)(value / kMwc64xMultiplier), (uint32_t)(value % kMwc64xMultiplier)};
  return skipped;
}

/// The author's streams: `stream` starts base + stream * gap words into his one sequence.
WARPDICE_INLINE struct Mwc64xState mwc64x_stream(uint64_t base, uint64_t gap, uint64_t stream) {
  const struct Mwc64xState origin = {949352540, 406302289};
  return mwc64x_skipped(origin, base % kMwc64xPeriod + multiply_modulo(gap, stream, kMwc64xPeriod));
}

// Park and Miller's minimal standard (1988).

WARPDICE_CONSTANT uint32_t kMinimalModulus = 0x7fffffffU;
WARPDICE_CONSTANT uint32_t kMinimalMultiplier = 16807;

/// As std::minstd_rand0 does it.
WARPDICE_INLINE uint32_t minimal_start(uint64_t seed) {
  const uint32_t x = (uint32_t)(seed % kMinimalModulus);
  return x == 0 ? 1 : x;
}

WARPDICE_INLINE uint32_t minimal_product(uint32_t a, uint32_t b) {
  // 2^31 is 1 modulo 2^31 - 1, so the product's upper part folds onto its lower.
  const uint64_t product = (uint64_t)a * b;
  const uint32_t folded = (uint32_t)(product >> 31) + ((uint32_t)product & kMinimalModulus);
  return folded >= kMinimalModulus ? folded - kMinimalModulus : folded;
}

WARPDICE_INLINE uint32_t minimal_skipped(uint32_t x, uint32_t multiplier, uint64_t words) {
  for (uint32_t left = (uint32_t)(words % (kMinimalModulus - 1)); left != 0; left /= 2) {
    x = left % 2 == 1 ? minimal_product(x, multiplier) : x;
    multiplier = minimal_product(multiplier, multiplier);
  }
  return x;
}

// George Marsaglia's KISS of 1999, with its shifts as published.

WARPDICE_CONSTANT uint32_t kKissZMultiplier = 36969;
WARPDICE_CONSTANT uint32_t kKissWMultiplier = 18000;

struct KissState {
  uint32_t z, w, s, c;
};

WARPDICE_INLINE uint32_t kiss_shifted(uint32_t s) {
  s ^= s << 17;
  s ^= s >> 13;
  return s ^ (s << 5);
}

WARPDICE_INLINE uint32_t kiss_next(struct KissState* state) {
  state->z = kKissZMultiplier * (state->z & 0xffffU) + (state->z >> 16);
  state->w = kKissWMultiplier * (state->w & 0xffffU) + (state->w >> 16);
  state->s = kiss_shifted(state->s);
  state->c = 69069U * state->c + 1234567U;
  return (((state->z << 16) + state->w) ^ state->c) + state->s;
}
