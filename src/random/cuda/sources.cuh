// What the CUDA driver fills from: raw words, a sampler with one set of parameters, or one with arrays.
//
// make() gives the values of a group's first attempt. If the source rejects, it marks those that were
// not accepted, and settle() later gives the final value of each.
#pragma once

#include <cstdint>

#include "random/request.hpp"
#include "runtime/cuda_faults.hpp"

namespace warpdice::random::cuda {

template <class T>
struct Made {
  detail::Group<T> values;
  std::uint32_t unsettled;
};

struct WordSource {
  using Value = std::uint32_t;
  static constexpr bool kRejects = false;
  static constexpr bool kReadsArrays = false;
  static constexpr bool kMemoryBound = true;

  __device__ __forceinline__ Made<Value> make(const Draws<Value>& draws, std::uint64_t group,
                                              std::uint64_t /*element*/) const {
    const detail::PhiloxBlock block =
        detail::philox_block(detail::seed_key(draws.seed), draws.stream, block_number(draws, group));
    return {{{block.c0, block.c1, block.c2, block.c3}}, 0};
  }
};

/// Puts one slot's first attempt into `made`.
template <class Sampler, class Real>
__device__ __forceinline__ void attempt_slot(const detail::Setup<Sampler, Real>& setup,
                                             const detail::Noise<Real>& noise, unsigned slot, Made<Real>& made) {
  using F = detail::ScalarFormulas<Real>;
  if constexpr (Sampler::kRejects) {
    const auto attempt = detail::first_attempt<Sampler, F>(setup, noise);
    made.values.item[slot] = attempt.value;
    if (!attempt.accepted) {
      made.unsettled |= 1U << slot;
    }
  } else {
    made.values.item[slot] = Sampler::template value<F>(setup, noise);
  }
}

/// The keys of a sampler's first attempts, hashed on the host. Later ones are rare enough to hash here.
template <class Sampler, class Real>
struct EarlyKeys {
  static constexpr std::uint32_t kAttempts = Sampler::kRejects ? 4 : 1;
  detail::Keys<Sampler> of_attempt[kAttempts];

  explicit EarlyKeys(std::uint64_t seed) {
    for (std::uint32_t attempt = 0; attempt < kAttempts; ++attempt) {
      of_attempt[attempt] = detail::attempt_keys<Sampler, Real>(seed, attempt);
    }
  }

  __device__ __forceinline__ Real settle(const detail::Setup<Sampler, Real>& setup, const Draws<Real>& draws,
                                         std::uint64_t index) const {
    using F = detail::ScalarFormulas<Real>;
    for (std::uint32_t number = Sampler::kFirstRetry;; ++number) {
      const detail::Keys<Sampler> keys =
          number < kAttempts ? of_attempt[number] : detail::attempt_keys<Sampler, Real>(draws.seed, number);
      const auto attempt =
          Sampler::template attempt<F>(setup, detail::index_noise<Sampler, Real>(keys, draws.stream, index));
      if (attempt.accepted) {
        return attempt.value;
      }
    }
  }
};

template <class Sampler, class Real>
struct ScalarSource {
  using Value = Real;
  static constexpr bool kRejects = Sampler::kRejects;
  static constexpr bool kReadsArrays = false;
  static constexpr bool kMemoryBound = Sampler::kKind == detail::DrawKind::uniform;

  EarlyKeys<Sampler, Real> keys;
  detail::Setup<Sampler, Real> setup;

  __device__ __forceinline__ Made<Real> make(const Draws<Real>& draws, std::uint64_t group,
                                             std::uint64_t /*element*/) const {
    const auto noise = detail::group_noise<Sampler, Real>(keys.of_attempt[0], draws.stream, group);
    Made<Real> made{};
#pragma unroll
    for (unsigned slot = 0; slot < detail::kGroupSize<Real>; ++slot) {
      attempt_slot<Sampler, Real>(setup, noise.item[slot], slot, made);
    }
    return made;
  }

  __device__ __forceinline__ Real settle(const Draws<Real>& draws, std::uint64_t index,
                                         std::uint64_t /*element*/) const {
    return keys.settle(setup, draws, index);
  }
};

template <class Sampler, class Real>
struct ArraySource {
  using Value = Real;
  using F = detail::ScalarFormulas<Real>;
  static constexpr bool kRejects = Sampler::kRejects;
  static constexpr bool kReadsArrays = true;
  static constexpr bool kMemoryBound = !kRejects;

  EarlyKeys<Sampler, Real> keys;
  Operands<Real> operands;
  runtime::cuda::FaultSlot* faults;

  __device__ __forceinline__ Made<Real> make(const Draws<Real>& draws, std::uint64_t group,
                                             std::uint64_t first_element) const {
    constexpr unsigned kGroup = detail::kGroupSize<Real>;
    // Slots outside the output borrow the last element's parameters, and are never stored.
    const auto element = [&](unsigned slot) { return min(first_element + slot, draws.count - 1); };
    detail::Parameters<Real> parameters[kGroup];
#pragma unroll
    for (unsigned slot = 0; slot < kGroup; ++slot) {
      parameters[slot] = parameters_of(operands, element(slot));
    }
    const auto noise = detail::group_noise<Sampler, Real>(keys.of_attempt[0], draws.stream, group);
    Made<Real> made{};
    unsigned invalid = 0;
#pragma unroll
    for (unsigned slot = 0; slot < kGroup; ++slot) {
      attempt_slot<Sampler, Real>(Sampler::template setup<F>(parameters[slot]), noise.item[slot], slot, made);
      if (!Sampler::template valid<F>(parameters[slot])) {
        made.values.item[slot] = F::not_a_number();
        invalid |= 1U << slot;
      }
    }
    if (invalid != 0) {
      made.unsettled &= ~invalid;
      runtime::cuda::report(faults,
                            fault_at(operands, element(static_cast<unsigned>(__ffs(static_cast<int>(invalid)) - 1))));
    }
    return made;
  }

  __device__ __forceinline__ Real settle(const Draws<Real>& draws, std::uint64_t index, std::uint64_t element) const {
    return keys.settle(Sampler::template setup<F>(parameters_of(operands, element)), draws, index);
  }
};

}  // namespace warpdice::random::cuda
