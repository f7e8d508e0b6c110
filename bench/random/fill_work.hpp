// warpdice's side of a race.
#pragma once

#include <memory>
#include <numeric>
#include <vector>

#include "bench/timing.hpp"
#include "warpdice/mwc_generators.hpp"
#include "warpdice/random.hpp"
#include "warpdice/sobol.hpp"
#include "warpdice/warp_generators.hpp"

namespace warpdice::bench {

/// The targets are for AVX2, which most machines have.
inline Device avx2_cpu(int threads) { return Device::cpu({.threads = threads, .isa_limit = Isa::avx2}); }

/// Each run fills `out` with the next values.
template <class T, class Distribution>
  requires(!std::is_same_v<Distribution, WarpParameters>)
Work fill_work(Span<T> out, const Distribution& distribution, std::uint64_t offset = 0) {
  return
      [out, distribution, generator = Generator(Seed{1}, {}, offset)]() mutable { generator.fill(out, distribution); };
}

inline Work fill_work(Span<std::uint32_t> out, const WarpParameters& engine, std::size_t generators = 1) {
  return [out, all = std::make_shared<WarpGenerators>(out.device(), engine, generators, Seed{1})] { all->fill(out); };
}

/// The words of one generator of `mwc`.
struct MwcWords {};

inline Work fill_work(Span<std::uint32_t> out, MwcWords /*engine*/) {
  return [out, generator = std::make_shared<MwcGenerators>(out.device(), 1, Seed{1})] { generator->fill(out); };
}

template <class Real>
Work sobol_work(Span<Real> out, std::size_t dims, bool scrambled, bool as_normals = false) {
  const auto sobol = std::make_shared<Sobol>(out.device(), dims);
  if (scrambled) {
    sobol->scramble(Seed{1});
  }
  return [=] { as_normals ? sobol->fill_normal(out) : sobol->fill(out); };
}

/// Weights 1, 2, ..., count.
inline std::vector<double> rising_weights(std::size_t count) {
  std::vector<double> weights(count);
  std::iota(weights.begin(), weights.end(), 1);
  return weights;
}

/// Variances of 1, and correlations of a half.
inline std::vector<double> even_covariance(std::size_t dims) {
  std::vector<double> cov(dims * dims, 0.5);
  for (std::size_t k = 0; k < dims; ++k) {
    cov[k * (dims + 1)] = 1;
  }
  return cov;
}

/// The first `count` elements of a buffer, as another type and for another stream or thread count.
template <class T>
Span<T> view_as(const Device& device, Buffer<double>& memory, std::size_t count) {
  return {device, reinterpret_cast<T*>(memory.data()), count};
}

}  // namespace warpdice::bench
