// Philox4x32-10, by Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (SC11).

WARPDICE_CONSTANT uint32_t kPhiloxMultiplier0 = 0xD2511F53U;
WARPDICE_CONSTANT uint32_t kPhiloxMultiplier2 = 0xCD9E8D57U;
WARPDICE_CONSTANT uint32_t kPhiloxKeyStep0 = 0x9E3779B9U;
WARPDICE_CONSTANT uint32_t kPhiloxKeyStep1 = 0xBB67AE85U;
WARPDICE_CONSTANT uint32_t kPhiloxRounds = 10;

/// The version of the samplers in this folder.
WARPDICE_CONSTANT uint32_t kAlgorithmVersion = 1;

struct PhiloxKey {
  uint32_t k0, k1;
};

/// A counter, or the four random words that it is turned into.
struct PhiloxBlock {
  uint32_t c0, c1, c2, c3;
};

WARPDICE_INLINE uint32_t low_half(uint64_t x) { return (uint32_t)x; }
WARPDICE_INLINE uint32_t high_half(uint64_t x) { return (uint32_t)(x >> 32); }

WARPDICE_INLINE uint64_t joined_halves(uint32_t high, uint32_t low) { return ((uint64_t)high << 32) | low; }

/// Word `slot` (0 to 3) of a block, without indexing memory.
WARPDICE_INLINE uint32_t word_of(struct PhiloxBlock block, uint32_t slot) {
  const uint32_t even = slot < 2 ? block.c0 : block.c2;
  const uint32_t odd = slot < 2 ? block.c1 : block.c3;
  return slot % 2 == 0 ? even : odd;
}

WARPDICE_INLINE struct PhiloxKey round_key(struct PhiloxKey key, uint32_t round) {
  const struct PhiloxKey stepped = {key.k0 + round * kPhiloxKeyStep0, key.k1 + round * kPhiloxKeyStep1};
  return stepped;
}

WARPDICE_INLINE struct PhiloxBlock philox_round(struct PhiloxBlock block, struct PhiloxKey key) {
  const uint64_t p = wide_product(block.c0, kPhiloxMultiplier0);
  const uint64_t q = wide_product(block.c2, kPhiloxMultiplier2);
  const struct PhiloxBlock next = {high_half(q) ^ block.c1 ^ key.k0, low_half(q), high_half(p) ^ block.c3 ^ key.k1,
                                   low_half(p)};
  return next;
}

WARPDICE_INLINE struct PhiloxBlock philox(struct PhiloxBlock block, struct PhiloxKey key) {
  WARPDICE_UNROLL
  for (uint32_t round = 0; round < kPhiloxRounds; ++round) {
    block = philox_round(block, round_key(key, round));
  }
  return block;
}

/// The counter of block `number` of a stream, in the layout of cuRAND's device generator.
WARPDICE_INLINE struct PhiloxBlock philox_counter(uint64_t stream, uint64_t number) {
  const struct PhiloxBlock counter = {low_half(number), high_half(number), low_half(stream), high_half(stream)};
  return counter;
}

WARPDICE_INLINE struct PhiloxBlock philox_block(struct PhiloxKey key, uint64_t stream, uint64_t number) {
  return philox(philox_counter(stream, number), key);
}

WARPDICE_INLINE struct PhiloxKey seed_key(uint64_t seed) {
  const struct PhiloxKey key = {low_half(seed), high_half(seed)};
  return key;
}

/// The key of one sub-draw of one attempt. Seed, stream and index fill Philox's input, so all else
/// that tells draws apart is hashed into the key. One hash serves two sub-draws.
WARPDICE_INLINE struct PhiloxKey derived_key(uint64_t seed, uint32_t version, uint32_t kind, uint32_t type_bits,
                                             uint32_t sub_draw, uint32_t attempt) {
  const uint32_t tag = 0x77640000U;  // "wd": far from the streams that people number by hand
  const struct PhiloxBlock counter = {kind | (type_bits << 16), sub_draw / 2, attempt, tag | version};
  const struct PhiloxBlock hash = philox(counter, seed_key(seed));
  const struct PhiloxKey first = {hash.c0, hash.c1};
  const struct PhiloxKey second = {hash.c2, hash.c3};
  return sub_draw % 2 == 0 ? first : second;
}

/// The seed of one part of a draw that is made of other draws, such as a component of a vector.
WARPDICE_INLINE uint64_t part_seed(uint64_t seed, uint32_t version, uint32_t kind, uint64_t part) {
  const uint32_t tag = 0x77700000U;  // "wp"
  const struct PhiloxBlock counter = {kind, low_half(part), high_half(part), tag | version};
  const struct PhiloxBlock hash = philox(counter, seed_key(seed));
  return joined_halves(hash.c1, hash.c0);
}
