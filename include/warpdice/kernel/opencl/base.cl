// What the portable sources need of OpenCL C, and the sources that have no floating point.

#if defined(cl_khr_fp64)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// NVIDIA's compiler takes inline PTX.
#if defined(__NV_CL_C_VERSION)
#define WARPDICE_HAS_PTX
#endif

#define WARPDICE_INLINE static inline __attribute__((always_inline))
#define WARPDICE_FORMULA WARPDICE_INLINE
#define WARPDICE_FOR_LANE_WORDS WARPDICE_INLINE
#define WARPDICE_CONSTANT static __constant
#define WARPDICE_GLOBAL __global
#define WARPDICE_UNROLL _Pragma("unroll")
#define WARPDICE_TERM(literal) (literal)
#define WARPDICE_KIND(name, number) wd_kind_##name = number,

typedef long int64_t;
typedef uint uint32_t;
typedef ulong uint64_t;
typedef uint LaneWord;

enum {
#include "../portable/kinds.inc"
};

WARPDICE_INLINE ulong wide_product(uint a, uint b) {
#if defined(WARPDICE_HAS_PTX)
  ulong product;
  asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
  return product;
#else
  return (ulong)a * b;
#endif
}

WARPDICE_INLINE ulong high_product(ulong a, ulong b) { return mul_hi(a, b); }

WARPDICE_INLINE ulong add_modulo(ulong a, ulong b, ulong modulus) {
  return a >= modulus - b ? a - (modulus - b) : a + b;
}

/// By doubling, since there is no type of 128 bits.
WARPDICE_INLINE ulong multiply_modulo(ulong a, ulong b, ulong modulus) {
  ulong product = 0;
  for (a %= modulus; b != 0; b /= 2) {
    product = b % 2 == 1 ? add_modulo(product, a, modulus) : product;
    a = add_modulo(a, a, modulus);
  }
  return product;
}

// clang-format off
#include "../portable/philox.inc"
#include "../portable/picks.inc"
#include "../portable/classic.inc"
#include "../portable/warp.inc"
// clang-format on

/// Where a draw is.
typedef struct {
  ulong seed, stream, offset;
} wd_generator;

WARPDICE_INLINE wd_generator wd_generator_at(ulong seed, ulong stream, ulong offset) {
  const wd_generator generator = {seed, stream, offset};
  return generator;
}

WARPDICE_INLINE wd_generator take_draw(wd_generator* generator) {
  return wd_generator_at(generator->seed, generator->stream, generator->offset++);
}

WARPDICE_INLINE wd_generator part_of(wd_generator at, uint kind, ulong part) {
  return wd_generator_at(part_seed(at.seed, kAlgorithmVersion, kind, part), at.stream, at.offset);
}

// Which random words a value is made from, as detail/draw.hpp defines it. C has no templates, so a sampler's shape is a
// constant that the compiler folds away.

struct Shape {
  uint kind, type_bits, normals, words;
  bool is_integer, rejects, has_squeeze;
};

WARPDICE_INLINE uint values_in_group(struct Shape shape) { return shape.is_integer ? 4 : 128 / shape.type_bits; }

// The most that an attempt can have: four words of an integer sampler.
#define WARPDICE_SUB_DRAWS 8

struct Keys {
  struct PhiloxKey item[WARPDICE_SUB_DRAWS];
};

struct Blocks {
  struct PhiloxBlock item[WARPDICE_SUB_DRAWS];
};

WARPDICE_INLINE struct Keys attempt_keys(struct Shape shape, ulong seed, uint attempt) {
  struct Keys keys;
  WARPDICE_UNROLL
  for (uint k = 0; k < WARPDICE_SUB_DRAWS; ++k) {
    keys.item[k] = derived_key(seed, kAlgorithmVersion, shape.kind, shape.type_bits, k, attempt);
  }
  return keys;
}

/// The compiler drops those that the sampler does not read.
WARPDICE_INLINE struct Blocks group_blocks(struct Keys keys, ulong stream, ulong group) {
  struct Blocks blocks;
  WARPDICE_UNROLL
  for (uint k = 0; k < WARPDICE_SUB_DRAWS; ++k) {
    blocks.item[k] = philox_block(keys.item[k], stream, group);
  }
  return blocks;
}

struct IntegerNoise {
  ulong word[4];
};

WARPDICE_INLINE struct IntegerNoise integer_slot_noise(struct Blocks blocks, uint slot) {
  struct IntegerNoise noise;
  WARPDICE_UNROLL
  for (uint k = 0; k < 4; ++k) {
    noise.word[k] = joined_halves(word_of(blocks.item[2 * k], slot), word_of(blocks.item[2 * k + 1], slot));
  }
  return noise;
}

WARPDICE_INLINE struct IntegerNoise integer_index_noise(struct Keys keys, wd_generator at, uint attempt) {
  if (attempt == 0) {
    return integer_slot_noise(group_blocks(keys, at.stream, at.offset / 4), at.offset % 4);
  }
  struct IntegerNoise noise;
  WARPDICE_UNROLL
  for (uint k = 0; k < 4; k += 2) {
    const struct PhiloxBlock block = philox_block(keys.item[k / 2], at.stream, at.offset);
    noise.word[k] = joined_halves(block.c0, block.c1);
    noise.word[k + 1] = joined_halves(block.c2, block.c3);
  }
  return noise;
}

WARPDICE_INLINE struct Shape pick_shape(uint kind) {
  const struct Shape shape = {kind, 64, 0, 1, true, true, false};
  return shape;
}

WARPDICE_INLINE ulong pick_word(uint kind, wd_generator at, uint attempt) {
  return integer_index_noise(attempt_keys(pick_shape(kind), at.seed, attempt), at, attempt).word[0];
}

WARPDICE_INLINE ulong draw_integer(struct IntegersSetup setup, wd_generator at) {
  for (uint attempt = 0;; ++attempt) {
    const struct Pick pick = integers_attempt(setup, pick_word(wd_kind_integers, at, attempt));
    if (pick.accepted) {
      return pick.value;
    }
  }
}
