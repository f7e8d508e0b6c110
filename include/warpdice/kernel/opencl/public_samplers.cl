// What users call in one precision. Each distribution is there for a wd_generator, a wd_mwc and a wd_warp.

WARPDICE_FORMULA Word mwc_word(wd_mwc* engine) {
  return WARPDICE_BITS == 32 ? wd_mwc_next(engine) : wide_mwc_word(engine);
}

WARPDICE_FORMULA Real mwc_normal(wd_mwc* engine) {
  const uint own = WARPDICE_BITS / 64;
  engine->holds_spare[own] = !engine->holds_spare[own];
  if (!engine->holds_spare[own]) {
    return as_real((Word)engine->spare[own]);
  }
  const Word radius_word = mwc_word(engine);
  const NormalPair pair = box_muller(radius_word, mwc_word(engine));
  engine->spare[own] = as_word(pair.second);
  return pair.first;
}

/// The noise of an attempt, as detail/sequential.hpp defines it.
WARPDICE_FORMULA Noise mwc_noise(struct Shape shape, wd_mwc* engine) {
  Noise noise = {{0}, {0}};
  WARPDICE_UNROLL
  for (uint k = 0; k < shape.normals; ++k) {
    noise.normal[k] = mwc_normal(engine);
  }
  WARPDICE_UNROLL
  for (uint k = 0; k < shape.words; ++k) {
    noise.word[k] = mwc_word(engine);
  }
  return noise;
}

WARPDICE_FORMULA Word warp_word(wd_warp* warp) {
  return WARPDICE_BITS == 32 ? wd_warp_next(warp) : wide_warp_word(warp);
}

/// The noise of a round, as detail/lockstep.hpp defines it. Only normals make a second attempt.
WARPDICE_FORMULA struct TwoNoises round_noise(struct Shape shape, wd_warp* warp) {
  struct TwoNoises noise = {{{{0}, {0}}, {{0}, {0}}}};
  WARPDICE_UNROLL
  for (uint k = 0; k < shape.normals; ++k) {
    const Word radius_word = warp_word(warp);
    const NormalPair pair = box_muller(radius_word, warp_word(warp));
    noise.item[0].normal[k] = pair.first;
    noise.item[1].normal[k] = pair.second;
  }
  WARPDICE_UNROLL
  for (uint k = 0; k < shape.words; ++k) {
    noise.item[0].word[k] = warp_word(warp);
    if (shape.normals > 0) {
      noise.item[1].word[k] = warp_word(warp);
    }
  }
  return noise;
}

// `signature` is the function's whole parameter list, and `parameters` the four arguments of parameters_from.
// `convert` is from_wide or empty.
// clang-format off
#define WARPDICE_BY_GENERATOR(Result, function, signature, sampler, parameters, convert, if_invalid)          \
  WARPDICE_FORMULA Result function signature {                                                                \
    const Parameters given = parameters_from parameters;                                                      \
    const wd_generator at = take_draw(generator);                                                             \
    return sampler##_valid(given) ? (Result)convert(WARPDICE_OWN(sampler##_draw)(given, at)) : if_invalid;    \
  }

#define WARPDICE_IN_SEQUENCE(sampler)                                                                         \
  WARPDICE_FORMULA Real WARPDICE_OWN(sampler##_next)(Parameters parameters, bool valid, wd_mwc* engine) {     \
    const WARPDICE_OWN(sampler##_Setup) setup = WARPDICE_OWN(sampler##_prepare)(parameters);                  \
    Attempt attempt = {0, true};                                                                              \
    do {                                                                                                      \
      const Noise noise = mwc_noise(WARPDICE_OWN(sampler##_traits)(), engine);                                \
      attempt = valid ? WARPDICE_OWN(sampler##_again)(setup, noise) : attempt;                                \
    } while (!attempt.accepted);                                                                              \
    return attempt.value;                                                                                     \
  }

#define WARPDICE_NEXT_STAGE(name, k, sampler)                                                                 \
  drawn.value[k] = WARPDICE_OWN(sampler##_next)(name##_stage(k, parameters, drawn), true, engine);

#define WARPDICE_STAGES_IN_SEQUENCE(name, stages)                                                             \
  WARPDICE_FORMULA Real WARPDICE_OWN(name##_next)(Parameters parameters, bool valid, wd_mwc* engine) {        \
    Stages drawn = {{0, 0, 0}};                                                                               \
    if (valid) { stages }                                                                                     \
    return name##_value(parameters, drawn);                                                                   \
  }

#define WARPDICE_BY_MWC(Result, function, signature, sampler, parameters, convert, if_invalid)                \
  WARPDICE_FORMULA Result function signature {                                                                \
    const Parameters given = parameters_from parameters;                                                      \
    const bool valid = sampler##_valid(given);                                                                \
    const Real value = WARPDICE_OWN(sampler##_next)(given, valid, engine);                                    \
    return valid ? (Result)convert(value) : if_invalid;                                                       \
  }

#define WARPDICE_BY_WARP(Result, function, signature, sampler, parameters, convert, if_invalid)               \
  WARPDICE_FORMULA Result function signature {                                                                \
    const Parameters given = parameters_from parameters;                                                      \
    const struct Shape form = WARPDICE_OWN(sampler##_traits)();                                               \
    const WARPDICE_OWN(sampler##_Setup) setup = WARPDICE_OWN(sampler##_prepare)(given);                       \
    const bool valid = sampler##_valid(given);                                                                \
    Attempt kept = {0, !valid};                                                                               \
    do {                                                                                                      \
      const struct TwoNoises noise = round_noise(form, warp);                                                 \
      kept = kept.accepted ? kept : WARPDICE_OWN(sampler##_again)(setup, noise.item[0]);                      \
      kept = kept.accepted || form.normals == 0 ? kept : WARPDICE_OWN(sampler##_again)(setup, noise.item[1]); \
    } while (form.rejects && another_round(warp, !kept.accepted));                                            \
    return valid ? (Result)convert(kept.value) : if_invalid;                                                  \
  }

#include "../generated/opencl/public_samplers.cl"
// clang-format on

WARPDICE_FORMULA void WARPDICE_PUBLIC(dirichlet)(wd_generator* generator, const __global Real* alpha, ulong dims,
                                                 __global Real* out) {
  draw_dirichlet(alpha, dims, take_draw(generator), out);
}

WARPDICE_FORMULA void WARPDICE_PUBLIC(mwc_dirichlet)(wd_mwc* engine, const __global Real* alpha, ulong dims,
                                                     __global Real* out) {
  const struct DirichletKind kind = dirichlet_kind(alpha, dims);
  for (ulong k = 0; k < dims; ++k) {
    const Parameters parameters = parameters_from(alpha[k], 1, 0, 0);
    out[k] = !kind.valid     ? not_a_number()
             : alpha[k] == 0 ? absent_part(kind.by_logs)
             : kind.by_logs  ? WARPDICE_OWN(log_gamma_next)(parameters, true, engine)
                             : WARPDICE_OWN(gamma_next)(parameters, true, engine);
  }
  if (kind.valid) {
    normalise_parts(out, 1, dims, kind.by_logs);
  }
}

#if WARPDICE_BITS == 64

WARPDICE_FORMULA long next_split(struct Split split, long count, bool is_urn, wd_mwc* engine) {
  const Parameters parameters = split_parameters(split, (Real)count, is_urn);
  return (long)(is_urn ? WARPDICE_OWN(hypergeometric_next)(parameters, true, engine)
                       : WARPDICE_OWN(binomial_next)(parameters, true, engine));
}

/// It draws from `engine`, or at `at` if that is null.
WARPDICE_FORMULA void draw_counts(Real total, const __global Real* weights, ulong dims, bool is_urn, wd_generator at,
                                  wd_mwc* engine, __global long* out) {
  if (dims > 0) {
    out[0] = dims <= 1UL << 32 && is_total(total, largest_total(weights, dims, is_urn), false) ? (long)total : -1;
  }
  for (ulong level = first_level(dims); level > 0; level /= 2) {
    for (ulong number = 0; number < splits_at(level, dims); ++number) {
      const long count = out[2 * number * level];
      const struct Split split = split_at(weights, dims, is_urn, level, number);
      out[split.light_place] = count <= 0    ? count
                               : engine != 0 ? next_split(split, count, is_urn, engine)
                                             : draw_split(split, count, is_urn, dims, level, number, at);
      out[split.heavy_place] = count > 0 ? count - out[split.light_place] : count;
    }
  }
}

WARPDICE_FORMULA void wd_multinomial(wd_generator* generator, Real trials, const __global Real* p, ulong dims,
                                     __global long* out) {
  draw_counts(trials, p, dims, false, take_draw(generator), 0, out);
}

WARPDICE_FORMULA void wd_mwc_multinomial(wd_mwc* engine, Real trials, const __global Real* p, ulong dims,
                                         __global long* out) {
  draw_counts(trials, p, dims, false, wd_generator_at(0, 0, 0), engine, out);
}

WARPDICE_FORMULA void wd_multivariate_hypergeometric(wd_generator* generator, const __global Real* colors, ulong dims,
                                                     Real nsample, __global long* out) {
  draw_counts(nsample, colors, dims, true, take_draw(generator), 0, out);
}

WARPDICE_FORMULA void wd_mwc_multivariate_hypergeometric(wd_mwc* engine, const __global Real* colors, ulong dims,
                                                         Real nsample, __global long* out) {
  draw_counts(nsample, colors, dims, true, wd_generator_at(0, 0, 0), engine, out);
}

#endif

WARPDICE_FORMULA Real sobol_coordinate(const __global ulong* table, uint dims, bool is_scrambled, ulong index, uint dim,
                                       bool as_normal) {
  return sobol_value(sobol_digits(table, dims, index, dim),
                     scrambling_of(is_scrambled ? table + 64 * dims : 0, dims, dim), as_normal);
}

/// Coordinate `dim` of point `index`. `table` is opencl::table_of() a Sobol.
WARPDICE_FORMULA Real WARPDICE_PUBLIC(sobol)(const __global ulong* table, uint dims, bool is_scrambled, ulong index,
                                             uint dim) {
  return sobol_coordinate(table, dims, is_scrambled, index, dim, false);
}

WARPDICE_FORMULA Real WARPDICE_PUBLIC(sobol_normal)(const __global ulong* table, uint dims, bool is_scrambled,
                                                    ulong index, uint dim) {
  return sobol_coordinate(table, dims, is_scrambled, index, dim, true);
}

WARPDICE_FORMULA Real WARPDICE_PUBLIC(log)(Real x) { return log_any(x); }
WARPDICE_FORMULA Real WARPDICE_PUBLIC(exp)(Real x) { return exp_any(x); }
WARPDICE_FORMULA Real WARPDICE_PUBLIC(sinpi)(Real x) { return sinpi_any(x); }
WARPDICE_FORMULA Real WARPDICE_PUBLIC(cospi)(Real x) { return cospi_any(x); }
WARPDICE_FORMULA Real WARPDICE_PUBLIC(normal_quantile)(Real p) { return normal_quantile_any(p); }
