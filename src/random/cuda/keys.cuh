// The Philox keys of one sampler, seed and stream, and the attempts that are made with them.
#pragma once

#include <cstdint>

#include "random/cuda/launch.cuh"

namespace warpdice::random::cuda {

template <class T, unsigned Group>
struct Made {
  detail::FixedArray<T, Group> values;
  /// A bit for each slot that needs another attempt.
  std::uint32_t unsettled;
  /// A bit for each slot whose first attempt was only estimated, and must be made exactly if it is unsettled.
  std::uint32_t undecided = 0;

  template <class Attempt>
  __device__ __forceinline__ void put(unsigned slot, const Attempt& attempt) {
    values.item[slot] = static_cast<T>(attempt.value);
    if (!attempt.accepted) {
      unsettled |= 1U << slot;
    }
  }

  /// Fills every slot from estimate_at(slot), which gives an Estimate of estimates.cuh.
  template <class EstimateAt>
  __device__ __forceinline__ void put_estimates(const EstimateAt& estimate_at) {
    constexpr std::uint32_t kAll = (1U << Group) - 1;
    std::uint32_t accepted = 0;
    bool is_any_undecided = false;
#pragma unroll
    for (int slot = Group - 1; slot >= 0; --slot) {
      const auto estimate = estimate_at(slot);
      values.item[slot] = static_cast<T>(estimate.value);
      accepted = __funnelshift_l(detail::as_word(estimate.excess), accepted, 1);
      is_any_undecided |= estimate.is_undecided();
    }
    unsettled = accepted ^ kAll;
    undecided = is_any_undecided ? kAll : 0;
  }
};

/// A key with all its rounds worked out. As kernel arguments, they cost no instruction.
struct alignas(16) RoundKeys {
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

/// The host derives them as a kernel's arguments, or a warp derives them in shared memory.
template <class Sampler, class Real>
struct SamplerKeys {
  using Value = std::conditional_t<Sampler::kIsInteger, std::uint64_t, Real>;
  using Setup = detail::Setup<Sampler, Real>;
  static constexpr unsigned kGroup = detail::kGroupSize<Sampler, Real>;
  /// Later attempts are rare enough to hash their keys when they are made.
  static constexpr std::uint32_t kEarlyAttempts = Sampler::kRejects ? 6 : 1;

  detail::FixedArray<RoundKeys, Sampler::kSubDraws> first;
  detail::Keys<Sampler> early[kEarlyAttempts];
  std::uint64_t seed, stream;

  /// Each of `lanes` threads does its share.
  WARPDICE_FUNCTION void derive(std::uint64_t own_seed, std::uint64_t own_stream, unsigned lane, unsigned lanes) {
    for (unsigned k = lane; k < kEarlyAttempts * Sampler::kSubDraws; k += lanes) {
      const unsigned attempt = k / Sampler::kSubDraws;
      const unsigned sub_draw = k % Sampler::kSubDraws;
      const detail::PhiloxKey key = detail::sub_draw_key<Real>(own_seed, Sampler::kKind, sub_draw, attempt);
      early[attempt].item[sub_draw] = key;
      for (std::uint32_t round = 0; attempt == 0 && round < detail::kPhiloxRounds; ++round) {
        first.item[sub_draw].of_round[round] = detail::round_key(key, round);
      }
    }
    if (lane == 0) {
      seed = own_seed;
      stream = own_stream;
    }
  }

  [[nodiscard]] __device__ __forceinline__ const auto& early_keys(std::uint32_t attempt) const {
    return early[attempt];
  }

  [[nodiscard]] __device__ __forceinline__ auto retry(const Setup& setup, std::uint64_t index,
                                                      std::uint32_t attempt) const {
    const detail::Keys<Sampler> keys =
        attempt < kEarlyAttempts ? early[attempt] : detail::attempt_keys<Sampler, Real>(seed, attempt);
    return Sampler::template attempt<detail::ScalarFormulas<Real>>(
        setup, detail::index_noise<Sampler, Real>(keys, stream, index, attempt));
  }
};

/// Stands in for keys in shared memory. The compiler knows that a shuffle gives every lane the same, and so may keep
/// the rounds' keys in the warp's uniform registers. That leaves a lane's own registers to a kernel that is short of
/// them.
template <class Keys>
struct UniformKeys {
  const Keys& all;
  std::remove_extent_t<decltype(Keys::early)> first;
  std::uint64_t stream;

  __device__ __forceinline__ explicit UniformKeys(const Keys& keys)
      : all(keys), first(keys.early[0]), stream(__shfl_sync(~0U, keys.stream, 0)) {
#pragma unroll
    for (detail::PhiloxKey& key : first.item) {
      key = {__shfl_sync(~0U, key.k0, 0), __shfl_sync(~0U, key.k1, 0)};
    }
  }

  [[nodiscard]] __device__ __forceinline__ const auto& early_keys(std::uint32_t attempt) const {
    return all.early[attempt];
  }

  [[nodiscard]] __device__ __forceinline__ auto retry(const typename Keys::Setup& setup, std::uint64_t index,
                                                      std::uint32_t attempt) const {
    return all.retry(setup, index, attempt);
  }
};

}  // namespace warpdice::random::cuda
