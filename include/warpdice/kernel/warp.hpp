// Warp engines inside your own CUDA kernels: the threads of a warp share one generator. Header-only.
//
// The rule: all 32 threads of a warp make every call together. So a block is a whole number of warps,
// and no thread returns early or branches around a call. Unless NDEBUG is defined, a breach traps.
// warpdice::WarpGenerators seeds the states.
#pragma once

#include "detail/warp_step.hpp"
#include "samplers.hpp"
#include "warp_parameters.hpp"

#if defined(__CUDACC__)
#include "detail/lockstep.hpp"
#include "detail/warp_lanes.cuh"
#endif

namespace warpdice::kernel {

#if !defined(__CUDACC_RTC__)

/// One generator in host code: the words of lane 0, 1, ... of each step in turn.
/// A std::uniform_random_bit_generator.
template <const WarpParameters& Engine>
class HostWarpEngine {
  static_assert(detail::is_well_formed(Engine));

 public:
  using result_type = std::uint32_t;
  static constexpr unsigned kStateWords = Engine.state_words();

  /// Loads a generator from an array of states.
  explicit HostWarpEngine(const std::uint32_t* states, std::uint64_t generator = 0) {
    __builtin_memcpy(state_, states + generator * kStateWords, sizeof state_);
  }

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return 0xffffffffU; }

  result_type operator()() {
    if (lane_ == Engine.lanes) {
      detail::warp_step(Engine, state_, words_);
      lane_ = 0;
    }
    return words_[lane_++];
  }

  /// The saved state carries on with the next whole step.
  void save(std::uint32_t* states, std::uint64_t generator = 0) const {
    __builtin_memcpy(states + generator * kStateWords, state_, sizeof state_);
  }

 private:
  std::uint32_t state_[kStateWords];
  std::uint32_t words_[Engine.lanes]{};
  unsigned lane_ = Engine.lanes;
};

#endif
#if defined(__CUDACC__)

/// A thread's handle on a generator, in a few registers and no shared memory.
/// Generators of 8 or 16 lanes share a warp. With 64 lanes, thread t gives lanes t and t + 32 in turn.
template <const WarpParameters& Engine>
class WarpEngine {
  static_assert(detail::is_well_formed(Engine));
  using Lanes = detail::WarpLanes<Engine.lanes, Engine.buffered>;

 public:
  using result_type = std::uint32_t;
  static constexpr unsigned kStateWords = Lanes::kStateWords;
  /// A launch needs one generator for each so many of its threads.
  static constexpr unsigned kThreads = Lanes::kThreads;

  /// Loads generator n for warp n of the launch, counting through a grid and blocks of any shape.
  __device__ __forceinline__ explicit WarpEngine(const std::uint32_t* states)
      : WarpEngine(states, Lanes::own_generator()) {}

  /// Loads the generator that its threads all name.
  __device__ __forceinline__ WarpEngine(const std::uint32_t* states, std::uint64_t generator) : generator_(generator) {
    constexpr detail::WiringTables kTables = kWiring;
    detail::start_warp_check();
    lanes_.wire(kTables);
    lanes_.load(states + generator * kStateWords);
  }

  /// This thread's next word.
  __device__ __forceinline__ result_type operator()() {
    detail::check_full_warp();
    if constexpr (Lanes::kParts == 2) {
      second_is_due_ = !second_is_due_;
      if (!second_is_due_) {
        return words_[1];
      }
    }
    lanes_.step(kLeft, kOutput, words_);
    return words_[0];
  }

  /// A value for this thread. Threads may differ in their parameters, and reject at different times:
  /// the call returns when all have a value.
  template <class Sampler, class Real, class Result>
  __device__ __forceinline__ Result draw(const detail::Prepared<Sampler, Real, Result>& distribution) {
    Result value[1];
    fill(value, distribution);
    return value[0];
  }

  /// Several values for this thread, which wastes fewer words than draw(). Keep Count small enough for registers.
  template <class Sampler, class Real, class Result, std::size_t Count>
  __device__ __forceinline__ void fill(Result (&out)[Count],
                                       const detail::Prepared<Sampler, Real, Result>& distribution) {
    detail::fill_in_lockstep(out, distribution, *this,
                             [](bool done) { return __all_sync(detail::kFullWarp, done ? 1 : 0) != 0; });
  }

  /// Writes the state to the place that it came from, so that a later launch of any shape carries on.
  __device__ __forceinline__ void save(std::uint32_t* states) const {
    detail::check_full_warp();
    lanes_.store(states + generator_ * kStateWords);
  }

 private:
  static constexpr detail::WiringTables kWiring{Engine};
  static constexpr unsigned kLeft = Engine.left;
  static constexpr WarpOutput kOutput = Engine.output;

  Lanes lanes_;
  std::uint64_t generator_;
  std::uint32_t words_[Lanes::kParts]{};
  bool second_is_due_ = false;
};

using Warp = WarpEngine<kWarp>;
using WarpStandard = WarpEngine<kWarpStandard>;
using WarpBuffered = WarpEngine<kWarpBuffered>;
using WarpCorrelated = WarpEngine<kWarpCorrelated>;

#endif

}  // namespace warpdice::kernel
