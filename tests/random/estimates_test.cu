// The GPU's estimates against the exact attempts, at the edges where an error bound that is too small would show.
// WARPDICE_THOROUGH=1 tries many more words, and prints the largest errors as shares of their bounds.
#include <cstdlib>
#include <iostream>

#include "random/cuda/estimates.cuh"
#include "tests/support/cuda_fixture.hpp"

namespace warpdice::testing {
namespace {

namespace gpu_code = random::cuda;
using Exact = detail::ScalarFormulas<double>;

struct Findings {
  unsigned wrong, edges;
  /// The largest error at an edge, as a share of its bound.
  float worst;
};

template <class T>
__device__ void note_edge(Findings* findings, const gpu_code::Estimate<T>& estimate) {
  const float share = fabsf(2 * estimate.excess / estimate.band - 1);
  atomicMax(reinterpret_cast<unsigned*>(&findings->worst), __float_as_uint(share));
  atomicAdd(&findings->edges, 1U);
}

template <class T, class Attempt>
__device__ void note_verdict(Findings* findings, const gpu_code::Estimate<T>& estimate, const Attempt& exact) {
  if (!estimate.is_undecided() &&
      (estimate.is_accepted() != exact.accepted || (exact.accepted && estimate.value != static_cast<T>(exact.value)))) {
    atomicAdd(&findings->wrong, 1U);
  }
}

/// The last number below 2^bits that is accepted, or 0. Acceptance ends at one edge.
template <class Accepts>
__device__ std::uint64_t last_accepted(int bits, const Accepts& accepts) {
  std::uint64_t last = 0;
  for (int bit = bits - 1; bit >= 0; --bit) {
    last |= accepts(last | 1ULL << bit) ? 1ULL << bit : 0;
  }
  return last;
}

__device__ detail::PhiloxBlock own_words() { return detail::philox_block({1, 2}, blockIdx.x, threadIdx.x); }

template <class Real>
__global__ void check_gamma(Findings* findings, detail::Setup<detail::GammaSampler, Real> setup) {
  using F = detail::ScalarFormulas<Real>;
  constexpr int kBits = sizeof(Real) == 4 ? 31 : 52;
  const gpu_code::GammaEstimator<Real> estimator(setup);
  // Half of the normal values are anywhere, and half put the base just to either side of 0.
  const detail::PhiloxBlock words = own_words();
  const Real unit = detail::ScalarFormulas<float>::open_signed_unit(words.c0);
  const Real near_pole = (ldexpf(unit, -static_cast<int>(words.c1 % 24)) - 1) / setup.spread;
  const Real z = words.c2 % 2 == 0 && near_pole > -F::kNormalBound ? near_pole : unit * F::kNormalBound;
  const auto noise_of = [&](std::uint64_t word) {
    return detail::Noise<Real>{{z}, {static_cast<detail::WordOf<Real>>(word)}};
  };
  const auto exact = [&](std::uint64_t word) { return detail::GammaSampler::attempt<F>(setup, noise_of(word)); };
  const std::uint64_t edge = last_accepted(kBits, [&](std::uint64_t word) { return exact(word).accepted; });
  // Nearer to 0, neighbouring words are too far apart to mark the edge.
  if (edge > 1U << 20) {
    note_edge(findings, estimator(noise_of(edge)));
  }
  for (const std::uint64_t word :
       {edge, edge + 1, edge - (edge >> 10), edge + (edge >> 10), edge / 2, std::uint64_t{0}}) {
    note_verdict(findings, estimator(noise_of(word)), exact(word));
  }
}

template <class Sampler>
__global__ void check_hat(Findings* findings, detail::Setup<Sampler, double> setup,
                          gpu_code::HatEstimator<Sampler> estimator) {
  const detail::PhiloxBlock words = own_words();
  const auto exact = [&](std::uint64_t point, std::uint64_t height) {
    return Sampler::template attempt<Exact>(setup, detail::Noise<double>{{}, {point, height}});
  };
  // Half of the points lean to the ends, where the tails are.
  const auto start = static_cast<std::uint32_t>(static_cast<int>(words.c0) >> (words.c1 % 2 == 0 ? 0 : words.c2 % 32));
  // The next count begins a random power of two from the second point.
  const auto count_at = [&](std::uint32_t upper) { return exact(std::uint64_t{upper} << 32, 0).value; };
  const auto last = static_cast<std::uint32_t>(last_accepted(32, [&](std::uint64_t upper) {
    return upper <= start || count_at(static_cast<std::uint32_t>(upper)) == count_at(start);
  }));
  const std::uint32_t apart = (1U << words.c3 % 16) - 1;
  for (const std::uint32_t upper : {start, last - apart, last + 1 + apart}) {
    for (const std::uint32_t lower : {0U, ~0U}) {
      const std::uint64_t point = detail::joined_halves(upper, lower);
      const auto edge = static_cast<std::uint32_t>(
          last_accepted(32, [&](std::uint64_t height) { return exact(point, height << 32).accepted; }));
      // The estimate is 0 where the count is in doubt, and NaN where it is out of range.
      if (const auto estimate = estimator(upper, edge); estimate.excess != 0 && !isnan(estimate.excess)) {
        note_edge(findings, estimate);
      }
      for (const std::uint32_t height : {edge, edge + 1, edge - (1U << 18), edge + (1U << 18), 0U}) {
        note_verdict(findings, estimator(upper, height), exact(point, detail::joined_halves(height, lower)));
      }
    }
  }
}

__global__ void check_search(Findings* findings) {
  const detail::PhiloxBlock words = own_words();
  const double rate =
      ldexp(static_cast<double>(words.c0), -27 - static_cast<int>(words.c1 % 2 == 0 ? 0 : words.c1 % 64));
  const auto setup = detail::PoissonSampler::setup<Exact>(detail::Parameters<double>{rate, 0, 0, 0});
  const auto exact = [&](std::uint64_t word) {
    return detail::PoissonSampler::attempt<Exact>(setup, detail::Noise<double>{{}, {word, 0}});
  };
  const double count = exact(std::uint64_t{words.c2} << 32).value;
  const auto edge = static_cast<std::uint32_t>(
      last_accepted(32, [&](std::uint64_t upper) { return exact(upper << 32).value <= count; }));
  // The bound is 2^16 words. Whatever is within half of it must be undecided, and all else right.
  for (const int apart : {0, 1, -(1 << 15), 1 << 15, -(1 << 17), 1 << 17, static_cast<int>(words.c3)}) {
    const std::uint32_t upper = edge + apart;
    const auto estimate = gpu_code::estimate_poisson_search(rate, upper);
    const bool is_near = abs(static_cast<long long>(upper) - edge) <= 1 << 15;
    if (estimate.is_accepted() && (is_near || estimate.value != exact(detail::joined_halves(upper, words.c3)).value)) {
      atomicAdd(&findings->wrong, 1U);
    }
    atomicAdd(&findings->edges, estimate.is_accepted() ? 1U : 0U);
  }
}

/// Every float from 1 to 4, which stand for all, with every estimate that is near enough.
__global__ void check_roots(Findings* findings) {
  for (unsigned k = blockIdx.x * blockDim.x + threadIdx.x; k < 1U << 24; k += gridDim.x * blockDim.x) {
    const float x = detail::as_real(0x3f800000U + k);
    const double reciprocal = rsqrt(double{x});
    for (int apart = -5; apart <= 5; ++apart) {
      const float estimate = detail::as_real(detail::as_word(static_cast<float>(reciprocal)) + apart);
      if (fabs(estimate / reciprocal - 1) <= 0x1p-22) {
        atomicAdd(detail::sqrt_from_estimate(x, estimate) == detail::sqrt(x) ? &findings->edges : &findings->wrong, 1U);
      }
    }
  }
}

class Estimates : public WithGpu {
 protected:
  template <class... Arguments>
  void expect_right(const std::string& what, void (*kernel)(Findings*, Arguments...), Arguments... arguments) {
    const bool is_thorough = std::getenv("WARPDICE_THOROUGH") != nullptr;
    const unsigned blocks = is_thorough ? 1U << 15 : 1U << 9;
    Buffer<std::uint32_t> memory(gpu(), std::vector<std::uint32_t>(sizeof(Findings) / 4));
    kernel<<<blocks, 128, 0, stream()>>>(reinterpret_cast<Findings*>(memory.data()), arguments...);
    runtime::cuda::check(cudaGetLastError(), "the launch");
    Findings findings{};
    std::memcpy(&findings, memory.to_vector().data(), sizeof findings);
    EXPECT_EQ(findings.wrong, 0U) << what;
    EXPECT_GT(findings.edges, blocks * 16) << what;
    EXPECT_LT(findings.worst, 0.5) << what;
    if (is_thorough) {
      std::cout << what << ": " << findings.worst << " over " << findings.edges << " edges\n";
    }
  }

  template <class Real>
  void expect_gamma_right() {
    for (const Real shape : {1.0F, 1.01F, 1.5F, 2.0F, 3.7F, 8.0F, 30.0F, 99.9F, 128.0F}) {
      const auto setup =
          detail::GammaSampler::setup<detail::ScalarFormulas<Real>>(detail::Parameters<Real>{shape, 3, 0, 0});
      ASSERT_TRUE(gpu_code::GammaEstimator<Real>::covers(setup));
      expect_right("gamma " + std::to_string(shape), check_gamma<Real>, setup);
    }
  }

  template <class Sampler>
  void expect_hat_right(double first, double second = 0) {
    const auto setup = Sampler::template setup<Exact>(detail::Parameters<double>{first, second, 0, 0});
    ASSERT_TRUE(gpu_code::HatEstimator<Sampler>::covers(setup));
    expect_right("hat " + std::to_string(first) + ", " + std::to_string(second), check_hat<Sampler>, setup,
                 gpu_code::HatEstimator<Sampler>(setup));
  }
};

TEST_F(Estimates, GammaIsWithinHalfItsBound) {
  expect_gamma_right<float>();
  expect_gamma_right<double>();
}

TEST_F(Estimates, TheHatIsWithinHalfItsBound) {
  for (const double rate : {32.0, 32.5, 33.49, 47.3, 1000.0, 123456.7, 0x1p24 - 0.5, 0x1p24}) {
    expect_hat_right<detail::PoissonSampler>(rate);
  }
  for (const auto& [trials, p] : {std::pair{64.0, 0.5},
                                  {65.0, 0.505},
                                  {107.0, 0.3},
                                  {1e4, 0.3},
                                  {1e4, 0.9967},
                                  {0x1p25, 0.5},
                                  {1e15, 1 - 1e-12},
                                  {0x1p63, 3.5e-18}}) {
    expect_hat_right<detail::BinomialSampler>(trials, p);
  }
}

TEST_F(Estimates, ARootIsCorrectlyRoundedFromAnyNearEstimate) { expect_right("roots", check_roots); }

TEST_F(Estimates, TheSearchIsWithinHalfItsBound) { expect_right("search", check_search); }

}  // namespace
}  // namespace warpdice::testing
