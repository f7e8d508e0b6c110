// What the CUDA driver fills from: a sampler with one set of parameters.
//
// make() gives the values of a group's first attempt. If the source rejects, it marks those that were
// not accepted, and retry() makes one more attempt at one of them.
#pragma once

#include <cstdint>

#include "random/cuda/kernel.cuh"
#include "random/tables/count_table.hpp"

namespace warpdice::random::cuda {

template <class T, unsigned Group>
struct Made {
  detail::FixedArray<T, Group> values;
  std::uint32_t unsettled;

  template <class Attempt>
  __device__ __forceinline__ void put(unsigned slot, const Attempt& attempt) {
    values.item[slot] = static_cast<T>(attempt.value);
    if (!attempt.accepted) {
      unsettled |= 1U << slot;
    }
  }
};

/// A key with all its rounds worked out on the host. As kernel arguments, they cost no instruction.
struct RoundKeys {
  detail::PhiloxKey of_round[detail::kPhiloxRounds];

  friend WARPDICE_FUNCTION detail::PhiloxBlock philox_block(const RoundKeys& keys, std::uint64_t stream,
                                                            std::uint64_t number) {
    detail::PhiloxBlock block = detail::philox_counter(stream, number);
    WARPDICE_UNROLL
    for (const detail::PhiloxKey key : keys.of_round) {
      block = detail::philox_round(block, key);
    }
    return block;
  }
};

template <class Sampler, class Real>
class SamplerSource {
 public:
  using Out = std::conditional_t<Sampler::kIsInteger, void, Real>;
  using Value = std::conditional_t<Sampler::kIsInteger, std::uint64_t, Real>;
  static constexpr unsigned kGroup = detail::kGroupSize<Sampler, Real>;
  static constexpr bool kRejects = Sampler::kRejects;
  static constexpr std::uint32_t kFirstRetry = Sampler::kFirstRetry;

  explicit SamplerSource(std::uint64_t seed) {
    for (std::uint32_t attempt = 0; attempt < kEarlyAttempts; ++attempt) {
      early_keys_[attempt] = detail::attempt_keys<Sampler, Real>(seed, attempt);
    }
    for (int sub_draw = 0; sub_draw < Sampler::kSubDraws; ++sub_draw) {
      for (std::uint32_t round = 0; round < detail::kPhiloxRounds; ++round) {
        first_keys_.item[sub_draw].of_round[round] = detail::round_key(early_keys_[0].item[sub_draw], round);
      }
    }
  }

  using F = detail::ScalarFormulas<Real>;
  using Setup = detail::Setup<Sampler, Real>;

  [[nodiscard]] __device__ __forceinline__ const auto& first_keys() const { return first_keys_; }

  /// Calls attempt(slot, noise) for each slot.
  template <class AttemptSlot>
  __device__ __forceinline__ Made<Value, kGroup> make_with(std::uint64_t stream, std::uint64_t group,
                                                           const AttemptSlot& attempt) const {
    Made<Value, kGroup> made{};
    const auto noise = detail::group_noise<Sampler, Real>(first_keys(), stream, group);
#pragma unroll
    for (unsigned slot = 0; slot < kGroup; ++slot) {
      made.put(slot, attempt(slot, noise.item[slot]));
    }
    return made;
  }

  template <class T>
  __device__ __forceinline__ auto retry_with(const Setup& setup, const Draws<T>& draws, std::uint64_t index,
                                             std::uint32_t attempt) const {
    const detail::Keys<Sampler> keys =
        attempt < kEarlyAttempts ? early_keys_[attempt] : detail::attempt_keys<Sampler, Real>(draws.seed, attempt);
    return Sampler::template attempt<F>(setup, detail::index_noise<Sampler, Real>(keys, draws.stream, index, attempt));
  }

 private:
  /// Their keys are hashed on the host. Later attempts are rare enough to hash here.
  static constexpr std::uint32_t kEarlyAttempts = kRejects ? 6 : 1;

  detail::FixedArray<RoundKeys, Sampler::kSubDraws> first_keys_;
  detail::Keys<Sampler> early_keys_[kEarlyAttempts];
};

template <class Sampler, class Real>
struct ScalarSource : SamplerSource<Sampler, Real> {
  using Base = SamplerSource<Sampler, Real>;
  static constexpr Cost kCost = cost_in(Sampler::kCosts, sizeof(Real) == 4);

  typename Base::Setup setup;

  ScalarSource(std::uint64_t seed, const typename Base::Setup& for_all) : Base(seed), setup(for_all) {}

  template <class T>
  __device__ __forceinline__ auto make(const Draws<T>& draws, std::uint64_t group) const {
    return this->make_with(draws.stream, group, [&](unsigned /*slot*/, const detail::Noise<Real>& noise) {
      return detail::first_attempt<Sampler, typename Base::F>(setup, noise);
    });
  }

  __device__ __forceinline__ auto retry(const Draws<typename Base::Out>& draws, std::uint64_t index,
                                        std::uint32_t attempt) const {
    return this->retry_with(setup, draws, index, attempt);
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

  __device__ __forceinline__ auto make(const Draws<Out>& draws, std::uint64_t group) const {
    const auto wide = ScalarSource<Sampler, float>::make(draws, group).values;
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
  __device__ __forceinline__ auto make_by(const Draws<void>& draws, std::uint64_t group,
                                          const FastPath& fast_path) const {
    const detail::PhiloxBlock uppers = philox_block(this->first_keys().item[0], draws.stream, group);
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
  __device__ __forceinline__ auto make(const Draws<void>& draws, std::uint64_t group) const {
    return this->make_by(draws, group, [&](std::uint32_t upper) { return Sampler::fast_path(this->setup, upper); });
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

  __device__ __forceinline__ auto make(const Draws<void>& draws, std::uint64_t group) const {
    const CountOrigin from = Sampler::kMayCountDown ? search.origin : CountOrigin{};
    return this->make_by(draws, group, [&](std::uint32_t upper) {
      return from.pick(shared_table().cell[upper >> (32 - CountTable::kBits)]);
    });
  }
};

}  // namespace warpdice::random::cuda
