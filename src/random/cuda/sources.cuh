// What the CUDA driver fills from: a sampler with one set of parameters.
//
// make() gives the values of a group's first attempt. If the source rejects, it marks those that were
// not accepted, and the driver retries them with its `setup`. One that has an `estimator` also has estimate(), by which
// the driver makes up to kRounds of those attempts.
#pragma once

#include <cstdint>

#include "random/cuda/estimates.cuh"
#include "random/cuda/kernel.cuh"
#include "random/cuda/keys.cuh"
#include "random/tables/count_table.hpp"

namespace warpdice::random::cuda {

template <class Sampler, class Real>
struct ScalarSource {
  using Keys = SamplerKeys<Sampler, Real>;
  using Out = std::conditional_t<Sampler::kIsInteger, void, Real>;
  using Value = typename Keys::Value;
  static constexpr unsigned kGroup = Keys::kGroup;
  static constexpr bool kRejects = Sampler::kRejects;
  static constexpr std::uint32_t kFirstRetry = Sampler::kFirstRetry;
  static constexpr Cost kCost = cost_in(Sampler::kCosts, sizeof(Real) == 4);

  typename Keys::Setup setup;

  __device__ __forceinline__ auto make(const auto& keys, std::uint64_t group) const {
    Made<Value, kGroup> made{};
    const auto noise = detail::group_noise<Sampler, Real>(keys.first, keys.stream, group);
#pragma unroll
    for (unsigned slot = 0; slot < kGroup; ++slot) {
      made.put(slot, detail::first_attempt<Sampler, detail::ScalarFormulas<Real>>(setup, noise.item[slot]));
    }
    return made;
  }
};

/// Gamma at the shapes that GammaEstimator covers. Unlike the squeeze, it also knows which first attempts fail.
template <class Shortcut, class Real>
struct GammaSource : ScalarSource<Shortcut, Real> {
  static constexpr unsigned kRounds = 1;

  GammaEstimator<Real> estimator;

  __device__ __forceinline__ auto make(const auto& keys, std::uint64_t group) const {
    Made<Real, GammaSource::kGroup> made{};
    const auto noise = detail::group_noise<Shortcut, Real>(keys.first, keys.stream, group);
    made.put_estimates([&](int slot) { return estimator(noise.item[slot]); });
    return made;
  }

  __device__ __forceinline__ auto estimate(const detail::Keys<Shortcut>& keys, std::uint64_t stream,
                                           std::uint64_t index) const {
    return estimator(detail::index_noise<Shortcut, Real>(keys, stream, index, 1));
  }
};

/// Poisson or binomial at the means that HatEstimator covers. It needs only the upper halves of its two words.
template <class Sampler>
struct HatSource : ScalarSource<Sampler, double> {
  static constexpr Cost kCost = Cost::light;
  static constexpr unsigned kRounds = 2;

  HatEstimator<Sampler> estimator;

  __device__ __forceinline__ auto make(const auto& keys, std::uint64_t group) const {
    const detail::PhiloxBlock points = philox_block(keys.first.item[0], keys.stream, group);
    const detail::PhiloxBlock heights = philox_block(keys.first.item[2], keys.stream, group);
    Made<std::uint64_t, 4> made{};
    made.put_estimates(
        [&](int slot) { return estimator(detail::word_of(points, slot), detail::word_of(heights, slot)); });
    return made;
  }

  __device__ __forceinline__ auto estimate(const detail::Keys<Sampler>& keys, std::uint64_t stream,
                                           std::uint64_t index) const {
    const detail::Noise<double> noise = detail::index_noise<Sampler, double>(keys, stream, index, 1);
    return estimator(detail::high_half(noise.word[0]), detail::high_half(noise.word[1]));
  }
};

/// Rounds two values to nearest, and packs them, in one instruction where the GPU has it.
template <std::uint32_t Half>
__device__ __forceinline__ std::uint32_t to_half_pair(float low, float high) {
#if __CUDA_ARCH__ >= 800
  std::uint32_t pair;
  if constexpr (Half == runtime::kF16) {
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  } else {
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  }
  return pair;
#else
  return runtime::to_half(low, Half) | (runtime::to_half(high, Half) << 16);
#endif
}

/// Half precision, from an f32 sampler that never rejects.
template <class Sampler, bool IsBounded>
struct HalfSource : ScalarSource<Sampler, float> {
  using Out = std::uint16_t;
  using Value = std::uint16_t;
  static constexpr Cost kCost = Cost::light;

  std::uint32_t dtype;
  runtime::Support support;

  __device__ __forceinline__ auto make(const auto& keys, std::uint64_t group) const {
    const auto wide = ScalarSource<Sampler, float>::make(keys, group).values;
    Made<Value, 4> made{};
    if constexpr (IsBounded) {
#pragma unroll
      for (unsigned slot = 0; slot < 4; ++slot) {
        made.values.item[slot] = static_cast<Value>(runtime::to_half_within(wide.item[slot], dtype, support));
      }
    } else {
      std::uint32_t pairs[2];
#pragma unroll
      for (unsigned k = 0; k < 2; ++k) {
        const float low = wide.item[2 * k];
        const float high = wide.item[2 * k + 1];
        pairs[k] =
            dtype == runtime::kF16 ? to_half_pair<runtime::kF16>(low, high) : to_half_pair<runtime::kBf16>(low, high);
      }
      memcpy(&made.values, pairs, sizeof pairs);
    }
    return made;
  }
};

/// Settles nearly every value from the upper half of its first word. The rest start over at attempt 0.
template <class Sampler>
struct FastPathSource : ScalarSource<Sampler, double> {
  static constexpr Cost kCost = Cost::light;
  static constexpr std::uint32_t kFirstRetry = 0;

  template <class FastPath>
  __device__ __forceinline__ auto make_by(const auto& keys, std::uint64_t group, const FastPath& fast_path) const {
    const detail::PhiloxBlock uppers = philox_block(keys.first.item[0], keys.stream, group);
    Made<std::uint64_t, 4> made{};
#pragma unroll
    for (unsigned slot = 0; slot < 4; ++slot) {
      made.put(slot, fast_path(detail::word_of(uppers, slot)));
    }
    return made;
  }
};

template <class Sampler>
struct PickSource : FastPathSource<Sampler> {
  __device__ __forceinline__ auto make(const auto& keys, std::uint64_t group) const {
    return this->make_by(keys, group, [&](std::uint32_t upper) { return Sampler::fast_path(this->setup, upper); });
  }
};

__device__ __forceinline__ CountTable& shared_table() {
  __shared__ CountTable table;
  return table;
}

template <class Sampler>
struct SearchSource : FastPathSource<Sampler> {
  CachedSearch search;

  __device__ __forceinline__ void share_tables() const {
    for (unsigned k = threadIdx.x; k < sizeof(CountTable) / sizeof(uint2); k += blockDim.x) {
      reinterpret_cast<uint2*>(shared_table().cell)[k] = reinterpret_cast<const uint2*>(search.table.cell)[k];
    }
  }

  __device__ __forceinline__ auto make(const auto& keys, std::uint64_t group) const {
    const CountOrigin from = Sampler::kMayCountDown ? search.origin : CountOrigin{};
    return this->make_by(keys, group, [&](std::uint32_t upper) {
      return from.pick(shared_table().cell[upper >> (32 - CountTable::kBits)]);
    });
  }
};

}  // namespace warpdice::random::cuda
