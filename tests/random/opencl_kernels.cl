// A user's kernels, for opencl_test.cpp. They come after warpdice.cl, and take some of the names that it uses inside.

typedef ulong Real;
struct Noise {
  Real seed, stream, offset;
};

// The test defines DRAW_CASES, with a case for each distribution.
__kernel void add(__global uint* out, struct Noise at, uint number, uint is_f32, double4 given) {
  const size_t i = get_global_id(0);
  wd_generator rng = wd_generator_at(at.seed, at.stream, at.offset + i);
  switch (number) { DRAW_CASES }
}

__kernel void philox(__global uint* out) {
  wd_philox philox = wd_philox_at(1, 2, 3);
  wd_mwc64x mwc = wd_mwc64x_from_stream(5, 1UL << 40, 7);
  wd_mwc64x_discard(&mwc, 1000);
  wd_kiss99 kiss = {1, 2, 3, 4};
  wd_park_miller minimal = wd_park_miller_at(9, 1UL << 33);
  for (int k = 0; k < 10; ++k) {
    *out++ = wd_philox_next(&philox);
    *out++ = wd_mwc64x_next(&mwc);
    *out++ = wd_kiss99_next(&kiss);
    *out++ = wd_park_miller_next(&minimal);
  }
}

__kernel void tables(__global float* out, const __global ulong* sobol, const __global ulong* weights,
                     const __global float* alpha) {
  const size_t i = get_global_id(0);
  wd_generator rng = wd_generator_at(1, 0, 2 * i);
  out += 10 * i;
  out[0] = wd_sobol_f32(sobol, 3, true, i, 2);
  out[1] = wd_sobol_normal_f32(sobol, 3, true, i, 1);
  out[2] = wd_categorical(&rng, weights, 3);
  wd_dirichlet_f32(&rng, alpha, 2, out + 3);
  out[5] = wd_log_f32(out[0]);
  out[6] = wd_exp_f32(out[0]);
  out[7] = wd_sinpi_f32(out[0]);
  out[8] = wd_cospi_f32(out[0]);
  out[9] = wd_normal_quantile_f32(out[0]);
}

__kernel void count_vectors(__global long* out, const __global double* p, const __global double* colors) {
  const size_t i = get_global_id(0);
  wd_generator rng = wd_generator_at(1, 0, 2 * i);
  wd_multinomial(&rng, 10.0 * i, p, 3, out + 6 * i);
  wd_multivariate_hypergeometric(&rng, colors, 3, 10.0 * i, out + 6 * i + 3);
}

__kernel void warp_words(__global uint* out, __global uint* states, uint engine) {
  __local uint room[128];
  wd_warp rng = wd_warp_load((wd_engine)engine, states, room);
  for (int step = 0; step < 3; ++step) {
    out[(get_global_id(0) / 32 * 3 + step) * 32 + get_global_id(0) % 32] = wd_warp_next(&rng);
  }
  wd_warp_save(&rng, states);
}

__kernel void warp_values(__global double* out, __global uint* states, const __global ulong* weights) {
  __local uint room[128];
  wd_warp rng = wd_warp_load(wd_engine_warp, states, room);
  const uint lane = get_global_id(0) % 32;
  out += get_global_id(0) / 32 * 5 * 32 + lane;
  out[0] = wd_warp_gamma_f32(&rng, lane / 8.0f, 1);
  out[32] = wd_warp_normal_f64(&rng, 0, 1);
  out[64] = wd_warp_poisson(&rng, 3.0 * lane);
  out[96] = wd_warp_integers(&rng, -(1L << 62) - 1, 1L << 62) >> 20;
  out[128] = wd_warp_categorical(&rng, weights, 3);
  wd_warp_save(&rng, states);
}

// The draws of tests/engines/mwc_draws.hpp.
__kernel void mwc_values(__global double* out, __global uint* states, const __global double* weights,
                         const __global ulong* categories, __global long* counts) {
  const uint item = get_global_id(0);
  wd_mwc rng = item % 2 == 0 ? wd_mwc_load(states, item) : wd_mwc_at(8, 9, item);
  out += 24 * item;
  counts += 6 * item;
  out[0] = wd_mwc_normal_f32(&rng, 0, 1);
  out[1] = item % 3 == 0 ? wd_mwc_normal_f64(&rng, 1, 2) : 0;
  for (int k = 2; k < 5; ++k) {
    out[k] = wd_mwc_gamma_f32(&rng, (item % 64 + 1) / 16.0f, 1);
  }
  out[5] = wd_mwc_next(&rng);
  out[6] = wd_mwc_beta_f32(&rng, 0.5f, 3);
  out[7] = wd_mwc_poisson(&rng, 3.0 * item);
  out[8] = wd_mwc_negative_binomial(&rng, 5, 0.25);
  out[9] = wd_mwc_zipf(&rng, 3);
  out[10] = wd_mwc_bernoulli(&rng, 0.25);
  out[11] = wd_mwc_integers(&rng, -(1L << 62) - 1, 1L << 62) >> 20;
  out[12] = wd_mwc_categorical(&rng, categories, 6);
  out[13] = wd_mwc_poisson(&rng, -1);
  out[13] += wd_mwc_negative_binomial(&rng, 5, 2) + wd_mwc_integers(&rng, 1, 0);
  wd_mwc_discard(&rng, item);
  wd_mwc_dirichlet_f64(&rng, weights + item % 2 * 3, 3, out + 14);
  wd_mwc_multinomial(&rng, item, weights + 3, 3, counts);
  wd_mwc_multivariate_hypergeometric(&rng, weights, 3, item % 128, counts + 3);
  for (int k = 0; k < 6; ++k) {
    out[17 + k] = counts[k];
  }
  out[23] = wd_mwc_normal_f32(&rng, 0, 1);
  wd_mwc_save(&rng, states, item);
}
