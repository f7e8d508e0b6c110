// A run of draws of every kind from one `mwc` generator, for comparing devices. opencl_kernels.cl has it too.
#pragma once

#include <vector>

#include "warpdice/kernel/mwc.hpp"

namespace warpdice::testing {

inline constexpr unsigned kMixedDraws = 24;

/// Three weights, which also serve as concentrations and as numbers of items, and then their shares.
inline constexpr double kMixedWeights[]{10, 20, 70, 0.1, 0.2, 0.7};

/// Threads reject at different times, hold spare normals of both precisions, and some skip a call.
WARPDICE_FUNCTION void mixed_draws(kernel::Mwc& rng, unsigned thread, const double* weights,
                                   const kernel::Categorical& categories, double* out) {
  out[0] = rng.draw(kernel::Normal<float>());
  out[1] = thread % 3 == 0 ? rng.draw(kernel::Normal<double>(1, 2)) : 0;
  float gammas[3];
  rng.fill(gammas, kernel::Gamma<float>(static_cast<float>(thread % 64 + 1) / 16));
  out[2] = gammas[0];
  out[3] = gammas[1];
  out[4] = gammas[2];
  out[5] = rng();
  out[6] = rng.draw(kernel::Beta<float>(0.5, 3));
  out[7] = static_cast<double>(rng.draw(kernel::Poisson<>(3.0 * thread)));
  out[8] = static_cast<double>(rng.draw(kernel::NegativeBinomial<>(5, 0.25)));
  out[9] = static_cast<double>(rng.draw(kernel::Zipf<>(3)));
  out[10] = rng.draw(kernel::Bernoulli<int>(0.25));
  out[11] = static_cast<double>(rng.draw(kernel::Integers<std::int64_t>(-(1L << 62) - 1, 1L << 62)) >> 20);
  out[12] = rng.draw(categories);
  out[13] = static_cast<double>(rng.draw(kernel::Poisson<>(-1)));
  out[13] += static_cast<double>(rng.draw(kernel::NegativeBinomial<>(5, 2)) + rng.draw(kernel::Integers<int>(1, 0)));
  rng.discard(thread);
  rng.draw(kernel::Dirichlet<double>(weights + (thread % 2 == 0 ? 0 : 3), 3), out + 14);
  std::int64_t counts[6];
  rng.draw(kernel::Multinomial<>(thread, weights + 3, 3), counts);
  rng.draw(kernel::MultivariateHypergeometric<>(weights, 3, thread % 128), counts + 3);
  for (unsigned k = 0; k < 6; ++k) {
    out[17 + k] = static_cast<double>(counts[k]);
  }
  out[23] = rng.draw(kernel::Normal<float>());
}

/// Those of generators 0 and on of seed 8 and stream 9, and their states afterwards.
inline auto mixed_draws_on_host(unsigned threads, const kernel::Categorical& categories) {
  std::pair made{std::vector<double>(std::size_t{threads} * kMixedDraws), std::vector<std::uint32_t>(4UL * threads)};
  for (unsigned thread = 0; thread < threads; ++thread) {
    kernel::Mwc rng(Seed{8}, Stream{9}, thread);
    mixed_draws(rng, thread, kMixedWeights, categories, &made.first[std::size_t{thread} * kMixedDraws]);
    rng.save(made.second.data(), thread);
  }
  return made;
}

}  // namespace warpdice::testing
