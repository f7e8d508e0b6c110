// What the CUDA driver fills from: a sampler with one set of parameters, or one with arrays.
//
// make() gives the values of a group's first attempt. If the source rejects, it marks those that were
// not accepted, and retry() makes one more attempt at one of them.
#pragma once

#include <cstdint>

#include "random/cuda/kernel.cuh"
#include "runtime/cuda_faults.hpp"

namespace warpdice::random::cuda {

template <class T, unsigned Group>
struct Made {
  detail::Few<T, Group> values;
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
  using Out = std::conditional_t<Sampler::kIsWhole, void, Real>;
  using Value = std::conditional_t<Sampler::kIsWhole, std::uint64_t, Real>;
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

 protected:
  using F = detail::ScalarFormulas<Real>;
  using Setup = detail::Setup<Sampler, Real>;

  [[nodiscard]] __device__ __forceinline__ const auto& first_keys() const { return first_keys_; }

  /// Calls attempt(slot, noise) for each slot.
  template <class AttemptSlot>
  __device__ __forceinline__ Made<Value, kGroup> make_with(const Draws<Out>& draws, std::uint64_t group,
                                                           const AttemptSlot& attempt) const {
    Made<Value, kGroup> made{};
    const auto noise = detail::group_noise<Sampler, Real>(first_keys(), draws.stream, group);
#pragma unroll
    for (unsigned slot = 0; slot < kGroup; ++slot) {
      made.put(slot, attempt(slot, noise.item[slot]));
    }
    return made;
  }

  __device__ __forceinline__ auto retry_with(const Setup& setup, const Draws<Out>& draws, std::uint64_t index,
                                             std::uint32_t attempt) const {
    const detail::Keys<Sampler> keys =
        attempt < kEarlyAttempts ? early_keys_[attempt] : detail::attempt_keys<Sampler, Real>(draws.seed, attempt);
    return Sampler::template attempt<F>(setup, detail::index_noise<Sampler, Real>(keys, draws.stream, index, attempt));
  }

 private:
  /// Their keys are hashed on the host. Later attempts are rare enough to hash here.
  static constexpr std::uint32_t kEarlyAttempts = kRejects ? 6 : 1;

  detail::Few<RoundKeys, Sampler::kSubDraws> first_keys_;
  detail::Keys<Sampler> early_keys_[kEarlyAttempts];
};

template <class Sampler, class Real>
struct ScalarSource : SamplerSource<Sampler, Real> {
  using Base = SamplerSource<Sampler, Real>;
  static constexpr Cost kCost = cost_of<Sampler, Real>();

  typename Base::Setup setup;

  ScalarSource(std::uint64_t seed, const typename Base::Setup& for_all) : Base(seed), setup(for_all) {}

  __device__ __forceinline__ auto make(const Draws<typename Base::Out>& draws, std::uint64_t group,
                                       Place /*first*/) const {
    return this->make_with(draws, group, [&](unsigned /*slot*/, const detail::Noise<Real>& noise) {
      return detail::first_attempt<Sampler, typename Base::F>(setup, noise);
    });
  }

  __device__ __forceinline__ auto retry(const Draws<typename Base::Out>& draws, std::uint64_t index, Place /*place*/,
                                        std::uint32_t attempt) const {
    return this->retry_with(setup, draws, index, attempt);
  }
};

template <class Sampler, class Real, class AnyOperands>
struct ArraySource : SamplerSource<Sampler, Real> {
  using Base = SamplerSource<Sampler, Real>;
  using Value = typename Base::Value;
  static constexpr Cost kCost = Cost::heavy_arithmetic;

  AnyOperands operands;
  runtime::cuda::FaultSlot* faults;

  struct Outcome {
    Value value;
    bool accepted;
  };

  __device__ __forceinline__ auto make(const Draws<typename Base::Out>& draws, std::uint64_t group, Place first) const {
    // Slots outside the output borrow the last element's parameters, and are never stored.
    const auto element = [&](unsigned slot) { return min(first + slot, draws.count - 1); };
    detail::Few<Place, Base::kGroup> elements;
#pragma unroll
    for (unsigned slot = 0; slot < Base::kGroup; ++slot) {
      elements.item[slot] = element(slot);
    }
    const auto parameters = parameters_of<Sampler>(operands, elements);
    unsigned bad_slot = Base::kGroup;
    const auto made = this->make_with(draws, group, [&](unsigned slot, const detail::Noise<Real>& noise) {
      const auto given = setup_for<Sampler>(operands, parameters.item[slot]);
      const auto attempt = detail::first_attempt<Sampler, typename Base::F>(given.setup, noise);
      bad_slot = given.valid ? bad_slot : min(bad_slot, slot);
      return Outcome{given.valid ? static_cast<Value>(attempt.value) : detail::no_value<Value>(),
                     attempt.accepted || !given.valid};
    });
    if (bad_slot < Base::kGroup) {
      runtime::cuda::report(faults, fault_at<Sampler::kIsWhole>(operands, element(bad_slot)));
    }
    return made;
  }

  __device__ __forceinline__ auto retry(const Draws<typename Base::Out>& draws, std::uint64_t index, Place place,
                                        std::uint32_t attempt) const {
    return this->retry_with(element_setup<Sampler>(operands, place).setup, draws, index, attempt);
  }
};

template <class Sampler, class Real, class Out, class AnyOperands>
void fill_with_arrays(const Launcher& launcher, const Draws<Out>& draws, const AnyOperands& operands) {
  launcher.check_arrays(operands);
  launch_fill(launcher, draws,
              ArraySource<Sampler, Real, AnyOperands>{SamplerSource<Sampler, Real>(draws.seed), operands,
                                                      runtime::cuda::fault_slot(launcher.device)});
}

}  // namespace warpdice::random::cuda
