// What users call in one precision. Each distribution is there for a wd_generator and for a wd_warp.

WARPDICE_FORMULA Word warp_word(wd_warp* warp) {
  return WARPDICE_BITS == 32 ? wd_warp_next(warp) : wide_warp_word(warp);
}

/// The noise of a round, as detail/lockstep.hpp defines it. Only normals make a second attempt.
WARPDICE_FORMULA struct TwoNoises round_noise(struct Shape shape, wd_warp* warp) {
  struct TwoNoises noise = {{{{0, 0}, {0, 0}}, {{0, 0}, {0, 0}}}};
  WARPDICE_UNROLL
  for (uint k = 0; k < shape.normals; ++k) {
    const Word radius_word = warp_word(warp);
    const struct NormalPair pair = box_muller(radius_word, warp_word(warp));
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

// clang-format off
#define WARPDICE_ONE(first) , Real first
#define WARPDICE_TWO(first, second) , Real first, Real second
#define WARPDICE_FOUR(first, second, third, fourth) , Real first, Real second, Real third, Real fourth

#define WARPDICE_BY_GENERATOR(Result, function, sampler, arity, names, parameters, if_invalid)              \
  WARPDICE_FORMULA Result function(wd_generator* generator arity names) {                                   \
    const struct Parameters given = parameters_from parameters;                                             \
    const wd_generator at = take_draw(generator);                                                           \
    return sampler##_valid(given) ? (Result)WARPDICE_OWN(sampler##_draw)(given, at) : if_invalid;           \
  }

#define WARPDICE_BY_WARP(Result, function, sampler, arity, names, parameters, if_invalid)                   \
  WARPDICE_FORMULA Result function(wd_warp* warp arity names) {                                             \
    const struct Parameters given = parameters_from parameters;                                             \
    const struct Shape form = WARPDICE_OWN(sampler##_shape)();                                              \
    const WARPDICE_OWN(sampler##_Setup) setup = WARPDICE_OWN(sampler##_prepare)(given);                     \
    const bool valid = sampler##_valid(given);                                                              \
    struct Attempt kept = {0, !valid};                                                                      \
    do {                                                                                                    \
      const struct TwoNoises noise = round_noise(form, warp);                                                   \
      kept = kept.accepted ? kept : WARPDICE_OWN(sampler##_again)(setup, noise.item[0]);                 \
      kept = kept.accepted || form.normals == 0 ? kept : WARPDICE_OWN(sampler##_again)(setup, noise.item[1]); \
    } while (form.rejects && another_round(warp, !kept.accepted));                                          \
    return valid ? (Result)kept.value : if_invalid;                                                         \
  }

#define WARPDICE_REALS(name, sampler, arity, names, parameters)                                             \
  WARPDICE_BY_GENERATOR(Real, WARPDICE_PUBLIC(name), sampler, arity, names, parameters, not_a_number())     \
  WARPDICE_BY_WARP(Real, WARPDICE_PUBLIC(warp_##name), sampler, arity, names, parameters, not_a_number())

#define WARPDICE_WHOLES(name, arity, names, parameters)                                                     \
  WARPDICE_BY_GENERATOR(long, wd_##name, name, arity, names, parameters, -1)                                \
  WARPDICE_BY_WARP(long, wd_warp_##name, name, arity, names, parameters, -1)

WARPDICE_REALS(uniform,          uniform,          WARPDICE_TWO,  (low, high),             (low, high, 0, 0))
WARPDICE_REALS(normal,           normal,           WARPDICE_TWO,  (loc, scale),            (loc, scale, 0, 0))
WARPDICE_REALS(exponential,      exponential,      WARPDICE_ONE,  (scale),                 (0, scale, 0, 0))
WARPDICE_REALS(gamma,            gamma,            WARPDICE_TWO,  (shape, scale),          (shape, scale, 0, 0))
WARPDICE_REALS(log_gamma,        log_gamma,        WARPDICE_TWO,  (shape, scale),          (shape, scale, 0, 0))
WARPDICE_REALS(chisquare,        gamma,            WARPDICE_ONE,  (df),                    (chisquare_shape(df), 2, 0, 0))
WARPDICE_REALS(beta,             beta,             WARPDICE_TWO,  (a, b),                  (a, b, 0, 0))
WARPDICE_REALS(cauchy,           cauchy,           WARPDICE_TWO,  (loc, scale),            (loc, scale, 0, 0))
WARPDICE_REALS(laplace,          laplace,          WARPDICE_TWO,  (loc, scale),            (loc, scale, 0, 0))
WARPDICE_REALS(lognormal,        lognormal,        WARPDICE_TWO,  (mean, sigma),           (mean, sigma, 0, 0))
WARPDICE_REALS(standard_t,       standard_t,       WARPDICE_ONE,  (df),                    (df, 0, 0, 0))
WARPDICE_REALS(truncated_normal, truncated_normal, WARPDICE_FOUR, (loc, scale, low, high), (loc, scale, low, high))
WARPDICE_REALS(weibull,          weibull,          WARPDICE_TWO,  (a, scale),              (a, scale, 0, 0))

#if WARPDICE_BITS == 64
WARPDICE_WHOLES(poisson,   WARPDICE_ONE, (lam),       (lam, 0, 0, 0))
WARPDICE_WHOLES(binomial,  WARPDICE_TWO, (trials, p), (trials, p, 0, 0))
WARPDICE_WHOLES(geometric, WARPDICE_ONE, (p),         (p, 0, 0, 0))
WARPDICE_WHOLES(bernoulli, WARPDICE_ONE, (p),         (p, 0, 0, 0))
WARPDICE_BY_GENERATOR(long, wd_negative_binomial, negative_binomial, WARPDICE_TWO, (successes, p), (successes, p, 0, 0), -1)
#endif
// clang-format on

WARPDICE_FORMULA void WARPDICE_PUBLIC(dirichlet)(wd_generator* generator, const __global Real* alpha, ulong dims,
                                                 __global Real* out) {
  draw_dirichlet(alpha, dims, take_draw(generator), out);
}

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
