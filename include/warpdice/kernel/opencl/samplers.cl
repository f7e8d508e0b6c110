// Each sampler's roles under names of one pattern, as detail/catalogue.hpp has them in types, and the plain draw.

WARPDICE_FORMULA struct Parameters parameters_from(Real first, Real second, Real third, Real fourth) {
  const struct Parameters parameters = {first, second, third, fourth};
  return parameters;
}

WARPDICE_FORMULA struct Noise noise_of_whole(struct WholeNoise whole) {
  const struct Noise noise = {{0, 0}, {(Word)whole.word[0], (Word)whole.word[1]}};
  return noise;
}

/// That of two attempts, which share their Box-Muller pairs.
struct TwoNoises {
  struct Noise item[2];
};

/// For slots `even` and `even + 1`.
WARPDICE_FORMULA struct TwoNoises pair_noise(struct Shape shape, struct Blocks blocks, uint even) {
  struct TwoNoises noise;
  WARPDICE_UNROLL
  for (uint k = 0; k < 2; ++k) {
    if (shape.is_whole) {
      noise.item[k] = noise_of_whole(whole_slot_noise(blocks, even + k));
      continue;
    }
    const struct NormalPair pair = box_muller(slot_word(blocks.item[k], even), slot_word(blocks.item[k], even + 1));
    const struct PhiloxBlock words = blocks.item[shape.normals + k];
    noise.item[0].normal[k] = pair.first;
    noise.item[1].normal[k] = pair.second;
    noise.item[0].word[k] = slot_word(words, even);
    noise.item[1].word[k] = slot_word(words, even + 1);
  }
  return noise;
}

WARPDICE_FORMULA struct Noise index_noise(struct Shape shape, struct Keys keys, wd_generator at, uint attempt) {
  if (shape.is_whole) {
    return noise_of_whole(whole_index_noise(keys, at, attempt));
  }
  const uint slot = at.offset % values_in_group(shape);
  const struct TwoNoises two =
      pair_noise(shape, group_blocks(keys, at.stream, at.offset / values_in_group(shape)), slot & ~1U);
  struct Noise noise;
  WARPDICE_UNROLL
  for (uint k = 0; k < 2; ++k) {
    noise.normal[k] = choose(slot % 2 == 0, two.item[0].normal[k], two.item[1].normal[k]);
    noise.word[k] = slot % 2 == 0 ? two.item[0].word[k] : two.item[1].word[k];
  }
  return noise;
}

WARPDICE_FORMULA struct Attempt accepted_value(Real value) {
  const struct Attempt attempt = {value, true};
  return attempt;
}

// clang-format off
#define WARPDICE_ROLES(name, Setup, setup_of, first, again, kind, normals, words, rejects, screens)                     \
  typedef Setup WARPDICE_OWN(name##_Setup);                                                                             \
  WARPDICE_FORMULA struct Shape WARPDICE_OWN(name##_shape)(void) {                                                      \
    const struct Shape shape = {kind, WARPDICE_BITS, normals, words, kind >= wd_kind_poisson, rejects, screens};        \
    return shape;                                                                                                       \
  }                                                                                                                     \
  WARPDICE_FORMULA Setup WARPDICE_OWN(name##_prepare)(struct Parameters parameters) { return setup_of(parameters); }    \
  WARPDICE_FORMULA struct Attempt WARPDICE_OWN(name##_first)(Setup setup, struct Noise noise) { return first; }         \
  WARPDICE_FORMULA struct Attempt WARPDICE_OWN(name##_again)(Setup setup, struct Noise noise) { return again; }         \
  WARPDICE_FORMULA Real WARPDICE_OWN(name##_draw)(struct Parameters parameters, wd_generator at) {                      \
    const struct Shape shape = WARPDICE_OWN(name##_shape)();                                                            \
    const Setup setup = setup_of(parameters);                                                                           \
    for (uint number = 0;; ++number) {                                                                                  \
      const struct Noise noise = index_noise(shape, attempt_keys(shape, at.seed, number), at, number);                  \
      const struct Attempt attempt = again;                                                                             \
      if (attempt.accepted) {                                                                                           \
        return attempt.value;                                                                                           \
      }                                                                                                                 \
    }                                                                                                                   \
  }

#define WARPDICE_DIRECT(name, Setup, setup_of, kind, normals, words)                                                    \
  WARPDICE_ROLES(name, Setup, setup_of, accepted_value(name##_value(setup, noise)),                                     \
                 accepted_value(name##_value(setup, noise)), wd_kind_##kind, normals, words, false, false)
#define WARPDICE_TESTED(name, Setup, setup_of, kind, normals, words)                                                    \
  WARPDICE_ROLES(name, Setup, setup_of, name##_attempt(setup, noise), name##_attempt(setup, noise), wd_kind_##kind,     \
                 normals, words, true, false)
#define WARPDICE_SCREENED(name, Setup, setup_of, kind, normals, words)                                                  \
  WARPDICE_ROLES(name, Setup, setup_of, name##_screen(setup, noise), name##_attempt(setup, noise), wd_kind_##kind,      \
                 normals, words, true, true)

WARPDICE_DIRECT(uniform,          struct UniformSetup,   uniform_setup,          uniform,          0, 1)
WARPDICE_DIRECT(uniform_shortcut, struct UniformSetup,   uniform_setup,          uniform,          0, 1)
WARPDICE_DIRECT(normal,           struct Parameters,     normal_setup,           normal,           1, 0)
WARPDICE_DIRECT(normal_shortcut,  struct Parameters,     normal_setup,           normal,           1, 0)
WARPDICE_DIRECT(exponential,      Real,                  exponential_setup,      exponential,      0, 1)
WARPDICE_TESTED(gamma,            struct GammaSetup,     gamma_setup,            gamma,            1, 1)
WARPDICE_SCREENED(gamma_shortcut, struct GammaSetup,     gamma_setup,            gamma,            1, 1)
WARPDICE_TESTED(log_gamma,        struct LogGammaSetup,  log_gamma_setup,        log_gamma,        1, 1)
WARPDICE_TESTED(beta,             struct BetaSetup,      beta_setup,             beta,             2, 2)
WARPDICE_SCREENED(beta_shortcut,  struct BetaSetup,      beta_setup,             beta,             2, 1)
WARPDICE_DIRECT(cauchy,           struct Parameters,     normal_setup,           cauchy,           0, 1)
WARPDICE_DIRECT(laplace,          struct Parameters,     normal_setup,           laplace,          0, 1)
WARPDICE_DIRECT(lognormal,        struct Parameters,     normal_setup,           lognormal,        1, 0)
WARPDICE_DIRECT(standard_t,       struct StandardTSetup, standard_t_setup,       standard_t,       0, 2)
WARPDICE_TESTED(truncated_normal, struct TruncatedSetup, truncated_normal_setup, truncated_normal, 0, 2)
WARPDICE_DIRECT(weibull,          struct WeibullSetup,   weibull_setup,          weibull,          0, 1)
// clang-format on

#if WARPDICE_BITS == 64

WARPDICE_FORMULA Real bernoulli_value(ulong threshold, struct Noise noise) {
  return bernoulli_attempt(threshold, noise.word[0]).value != 0 ? 1 : 0;
}

// clang-format off
WARPDICE_TESTED(poisson,          struct CountSetup,     poisson_setup,          poisson,          0, 2)
WARPDICE_TESTED(binomial,         struct BinomialSetup,  binomial_setup,         binomial,         0, 2)
WARPDICE_DIRECT(geometric,        Real,                  geometric_setup,        geometric,        0, 1)
WARPDICE_DIRECT(bernoulli,        ulong,                 bernoulli_setup,        bernoulli,        0, 1)
// clang-format on

WARPDICE_FORMULA Real WARPDICE_OWN(negative_binomial_draw)(struct Parameters parameters, wd_generator at) {
  const Real gamma =
      WARPDICE_OWN(gamma_draw)(parameters_from(parameters.first, 1, 0, 0), part_of(at, wd_kind_negative_binomial, 0));
  parameters.first = negative_binomial_rate(gamma, parameters.second);
  return WARPDICE_OWN(poisson_draw)(parameters, part_of(at, wd_kind_negative_binomial, 1));
}

#endif

/// Returns whether alpha is valid. If it is not, the row is NaN.
WARPDICE_FORMULA bool draw_dirichlet(const __global Real* alpha, ulong dims, wd_generator at, __global Real* out) {
  const struct DirichletKind kind = dirichlet_kind(alpha, dims);
  for (ulong k = 0; k < dims; ++k) {
    const struct Parameters parameters = parameters_from(alpha[k], 1, 0, 0);
    const wd_generator part = part_of(at, wd_kind_dirichlet, k);
    if (!kind.valid || alpha[k] == 0) {
      out[k] = kind.valid ? absent_part(kind.by_logs) : not_a_number();
    } else {
      out[k] =
          kind.by_logs ? WARPDICE_OWN(log_gamma_draw)(parameters, part) : WARPDICE_OWN(gamma_draw)(parameters, part);
    }
  }
  if (kind.valid) {
    normalise_parts(out, 1, dims, kind.by_logs);
  }
  return kind.valid;
}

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
