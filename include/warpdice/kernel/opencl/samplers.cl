// Each sampler's roles under names of one pattern, as the C++ samplers have them in types, and the plain draw.

WARPDICE_FORMULA Parameters parameters_from(Real first, Real second, Real third, Real fourth) {
  const Parameters parameters = {first, second, third, fourth};
  return parameters;
}

WARPDICE_FORMULA Noise noise_of_integer(struct IntegerNoise given) {
  const Noise noise = {{0, 0, 0}, {(Word)given.word[0], (Word)given.word[1], (Word)given.word[2], (Word)given.word[3]}};
  return noise;
}

/// That of two attempts, which share their Box-Muller pairs.
struct TwoNoises {
  Noise item[2];
};

/// For slots `even` and `even + 1`.
WARPDICE_FORMULA struct TwoNoises pair_noise(struct Shape shape, struct Blocks blocks, uint even) {
  struct TwoNoises noise;
  WARPDICE_UNROLL
  for (uint k = 0; k < 2; ++k) {
    if (shape.is_integer) {
      noise.item[k] = noise_of_integer(integer_slot_noise(blocks, even + k));
    }
  }
  WARPDICE_UNROLL
  for (uint k = 0; k < 3; ++k) {
    if (!shape.is_integer) {
      const NormalPair pair = box_muller(slot_word(blocks.item[k], even), slot_word(blocks.item[k], even + 1));
      noise.item[0].normal[k] = pair.first;
      noise.item[1].normal[k] = pair.second;
    }
  }
  WARPDICE_UNROLL
  for (uint k = 0; k < 4; ++k) {
    if (!shape.is_integer) {
      noise.item[0].word[k] = slot_word(blocks.item[shape.normals + k], even);
      noise.item[1].word[k] = slot_word(blocks.item[shape.normals + k], even + 1);
    }
  }
  return noise;
}

WARPDICE_FORMULA Noise index_noise(struct Shape shape, struct Keys keys, wd_generator at, uint attempt) {
  if (shape.is_integer) {
    return noise_of_integer(integer_index_noise(keys, at, attempt));
  }
  const uint slot = at.offset % values_in_group(shape);
  const struct TwoNoises two =
      pair_noise(shape, group_blocks(keys, at.stream, at.offset / values_in_group(shape)), slot & ~1U);
  Noise noise;
  WARPDICE_UNROLL
  for (uint k = 0; k < 3; ++k) {
    noise.normal[k] = choose(slot % 2 == 0, two.item[0].normal[k], two.item[1].normal[k]);
  }
  WARPDICE_UNROLL
  for (uint k = 0; k < 4; ++k) {
    noise.word[k] = slot % 2 == 0 ? two.item[0].word[k] : two.item[1].word[k];
  }
  return noise;
}

WARPDICE_FORMULA Attempt accepted_value(Real value) {
  const Attempt attempt = {value, true};
  return attempt;
}

/// The integer in a wide count, which portable/counts.inc describes.
WARPDICE_FORMULA Word from_wide(Real value) { return as_word(value) & ~kSignBit; }

WARPDICE_FORMULA Attempt attempt_of_pick(struct Pick pick) {
  const Attempt attempt = {(Real)pick.value, pick.accepted};
  return attempt;
}

// `first` and `again` are the expressions for the first attempt at a value and for any later one.
// clang-format off
#define WARPDICE_ROLES(name, Setup, setup_of, first, again, kind, is_integer, normals, words, rejects, has_squeeze)     \
  typedef Setup WARPDICE_OWN(name##_Setup);                                                                             \
  WARPDICE_FORMULA struct Shape WARPDICE_OWN(name##_traits)(void) {                                                     \
    const struct Shape shape = {kind, WARPDICE_BITS, normals, words, is_integer, rejects, has_squeeze};                 \
    return shape;                                                                                                       \
  }                                                                                                                     \
  WARPDICE_FORMULA Setup WARPDICE_OWN(name##_prepare)(Parameters parameters) { return setup_of(parameters); }           \
  WARPDICE_FORMULA Attempt WARPDICE_OWN(name##_first)(Setup setup, Noise noise) { return first; }                       \
  WARPDICE_FORMULA Attempt WARPDICE_OWN(name##_again)(Setup setup, Noise noise) { return again; }                       \
  WARPDICE_FORMULA Real WARPDICE_OWN(name##_draw)(Parameters parameters, wd_generator at) {                             \
    const struct Shape shape = WARPDICE_OWN(name##_traits)();                                                           \
    const Setup setup = setup_of(parameters);                                                                           \
    for (uint number = 0;; ++number) {                                                                                  \
      const Noise noise = index_noise(shape, attempt_keys(shape, at.seed, number), at, number);                         \
      const Attempt attempt = again;                                                                                    \
      if (attempt.accepted) {                                                                                           \
        return attempt.value;                                                                                           \
      }                                                                                                                 \
    }                                                                                                                   \
  }

// Draws stage k of a compound sampler, as draw_stages in detail/prepared.hpp does.
#define WARPDICE_STAGE(name, kind, k, sampler)                                                                          \
  drawn.value[k] = WARPDICE_OWN(sampler##_draw)(name##_stage(k, parameters, drawn), part_of(at, kind, k));
#define WARPDICE_COMPOUND(name, stages)                                                                                 \
  WARPDICE_FORMULA Real WARPDICE_OWN(name##_draw)(Parameters parameters, wd_generator at) {                             \
    Stages drawn = {{0, 0, 0}};                                                                                         \
    stages                                                                                                              \
    return name##_value(parameters, drawn);                                                                             \
  }

#include "../generated/opencl/samplers.cl"
// clang-format on

/// Part k of a Dirichlet vector, before the parts are normalised.
WARPDICE_FORMULA Real draw_dirichlet_part(Real alpha, bool by_logs, ulong k, wd_generator at) {
  if (alpha == 0) {
    return absent_part(by_logs);
  }
  const Parameters parameters = parameters_from(alpha, 1, 0, 0);
  const wd_generator part = part_of(at, wd_kind_dirichlet, k);
  return by_logs ? WARPDICE_OWN(log_gamma_draw)(parameters, part) : WARPDICE_OWN(gamma_draw)(parameters, part);
}

/// Returns whether alpha is valid. If it is not, the row is NaN.
WARPDICE_FORMULA bool draw_dirichlet(const __global Real* alpha, ulong dims, wd_generator at, __global Real* out) {
  const struct DirichletKind kind = dirichlet_kind(alpha, dims);
  for (ulong k = 0; k < dims; ++k) {
    out[k] = kind.valid ? draw_dirichlet_part(alpha[k], kind.by_logs, k, at) : not_a_number();
  }
  if (kind.valid) {
    normalise_parts(out, 1, dims, kind.by_logs);
  }
  return kind.valid;
}

#if WARPDICE_BITS == 64

/// The lighter side's share of a positive count, as draw_split in count_vectors.hpp draws it.
WARPDICE_FORMULA long draw_split(struct Split split, long count, bool is_urn, ulong dims, ulong level, ulong number,
                                 wd_generator row) {
  wd_generator at = part_of(row, is_urn ? wd_kind_multivariate_hypergeometric : wd_kind_multinomial,
                            part_of_splits(level, row.offset));
  at.offset = index_of_split(splits_at(level, dims), row.offset, number);
  const Parameters parameters = split_parameters(split, (Real)count, is_urn);
  return (long)(is_urn ? WARPDICE_OWN(hypergeometric_draw)(parameters, at)
                       : WARPDICE_OWN(binomial_draw)(parameters, at));
}

#endif

// Sobol's tables are those of kernel/sobol.hpp.

WARPDICE_FORMULA Word sobol_digits(const __global ulong* directions, uint dims, ulong index, uint dim) {
  Word digits = 0;
  for (ulong gray = index ^ (index >> 1), place = dim; gray != 0; gray >>= 1, place += dims) {
    digits ^= gray % 2 == 1 ? (Word)directions[place] : 0;
  }
  return digits;
}

WARPDICE_FORMULA Word reversed_digits(Word word) {
#if defined(WARPDICE_HAS_PTX) && WARPDICE_BITS == 32
  asm("brev.b32 %0, %0;" : "+r"(word));
#else
  Word mask = ~(Word)0;
  WARPDICE_UNROLL
  for (uint width = WARPDICE_BITS / 2; width > 0; width /= 2) {
    mask ^= mask << width;
    word = ((word >> width) & mask) | ((word & mask) << width);
  }
#endif
  return word;
}

struct Scrambling {
  bool is_used;
  Word key[3];
};

/// `keys` is null for none.
WARPDICE_FORMULA struct Scrambling scrambling_of(const __global ulong* keys, uint dims, uint dim) {
  struct Scrambling scrambling = {keys != 0, {0, 0, 0}};
  WARPDICE_UNROLL
  for (uint k = 0; k < 3; ++k) {
    scrambling.key[k] = scrambling.is_used ? (Word)keys[k * dims + dim] : 0;
  }
  return scrambling;
}

WARPDICE_FORMULA Real sobol_value(Word digits, struct Scrambling scrambling, bool as_normal) {
  if (scrambling.is_used) {
    digits = scrambled_digits(digits, scrambling.key[0], scrambling.key[1], scrambling.key[2]);
  }
  digits = reversed_digits(digits);
  if (as_normal) {
    return normal_quantile_inside(open_unit_of_digits(digits));
  }
  return scrambling.is_used ? open_unit_of_digits(digits) : unit_of_digits(digits);
}
