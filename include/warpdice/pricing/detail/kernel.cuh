// The Monte Carlo kernel: a thread for each path, and a block for each task.
#pragma once

#include "warpdice/pricing/detail/launch.hpp"
#include "warpdice/pricing/detail/path.hpp"

namespace warpdice::detail::paths {

template <class Scalar, bool MayBeWeighted>
struct ThreadPoints {
  static constexpr bool kMayBeWeighted = MayBeWeighted;

  const Sequence& sequence;
  uint32_t replica, group, lane;
  const volatile uint32_t* cancellation;

  [[nodiscard]] WARPDICE_FUNCTION bool is_cancelled() const { return cancellation != nullptr && *cancellation != 0; }

  [[nodiscard]] WARPDICE_FUNCTION uint32_t index() const { return group * kGroupSize + lane; }

  [[nodiscard]] WARPDICE_FUNCTION uint32_t digits(uint32_t dim) const {
    if (dim >= sequence.sobol_dims) {
      return word_of(philox_block(sequence.filling, replica, joined_halves(group, Sequence::block_of(dim, lane))),
                     lane % 4);
    }
    const uint32_t plain = sequence.of_lanes(dim)[lane] ^ sequence.of_group(dim, group);
    return sequence.is_scrambled ? Sequence::scrambled(plain, philox_block(sequence.scrambling, replica, dim)) : plain;
  }

  [[nodiscard]] WARPDICE_FUNCTION Scalar signed_digits(uint32_t dim) const {
    return static_cast<Scalar>(static_cast<std::int32_t>(digits(dim)));
  }
};

/// What a user's payoff gets on a GPU, where a path exists on its current date alone.
template <class Walker>
class CheckedPath : public CalendarInF64<typename Walker::Scalar> {
 public:
  WARPDICE_FUNCTION CheckedPath(Walker& path, uint32_t& fault)
      : CalendarInF64<typename Walker::Scalar>(path.tables()), path_(&path), fault_(&fault) {}

  WARPDICE_FUNCTION bool next() {
    check_date();
    this->advance();
    return path_->next();
  }

  [[nodiscard]] WARPDICE_FUNCTION double spot(uint32_t asset) const {
    check_date();
    if (asset >= this->assets()) {
      *fault_ = asset;
      asset = 0;
    }
    return path_->spot(asset);
  }

 private:
  WARPDICE_FUNCTION void check_date() const { *fault_ = this->date() == path_->date() ? *fault_ : kStaleCopy; }

  Walker* path_;
  uint32_t* fault_;
};

/// A user's payoff as a kernel's argument. It has the same bytes.
template <class Function>
struct Checked {
  Function function;
};

/// How many blocks must fit on a multiprocessor. 0 sets no bound.
template <class Function>
inline constexpr int kMinBlocks = 0;

template <class Function, class Walker>
__device__ __forceinline__ auto paid_on(Walker& path, const Function& payoff, uint32_t index, uint32_t& /*fault*/) {
  return payoff(path, index);
}

template <class Function, class Walker>
__device__ __forceinline__ auto paid_on(Walker& path, const Checked<Function>& payoff, uint32_t /*index*/,
                                        uint32_t& fault) {
  CheckedPath<Walker> checked(path, fault);
  const auto paid = static_cast<typename Walker::Real>(payoff.function(checked));
  while (path.is_weighted() && path.next()) {
  }
  return paid;
}

__device__ __forceinline__ double of_other_lane(double value, uint32_t distance) {
  return __shfl_xor_sync(0xffffffffU, value, static_cast<int>(distance));
}

__device__ __forceinline__ double sum_of_group(double value) {
  WARPDICE_UNROLL
  for (uint32_t half = kGroupSize / 2; half > 0; half /= 2) {
    value = add(value, of_other_lane(value, half));
  }
  return value;
}

__device__ __forceinline__ double combined(uint32_t kind, double a, double b) {
  return kind == kLargest || kind == kFault ? fmax(a, b) : add(a, b);
}

/// Combines the values of a block's threads, as neighbouring pairs, and stores those of the task.
__device__ __forceinline__ void store_tile(const double (&own)[kTileValues], uint32_t count, double* out) {
  __shared__ double of_warp[kTileValues][kBlockWarps];
  WARPDICE_UNROLL
  for (uint32_t kind = 0; kind < kTileValues; ++kind) {
    if (kind < count) {
      double value = own[kind];
      WARPDICE_UNROLL
      for (uint32_t distance = 1; distance < kGroupSize; distance *= 2) {
        value = combined(kind, value, of_other_lane(value, distance));
      }
      if (threadIdx.x % kGroupSize == 0) {
        of_warp[kind][threadIdx.x / kGroupSize] = value;
      }
    }
  }
  __syncthreads();
  if (const uint32_t kind = threadIdx.x; kind < count) {
    const double* const parts = of_warp[kind];
    out[kind] = combined(kind, combined(kind, parts[0], parts[1]), combined(kind, parts[2], parts[3]));
  }
}

/// What a thread knows of its block's task.
template <class Scalar, bool IsStateShared, bool MayBeWeighted>
struct ThreadTask {
  const Launch<Scalar>& launch;
  uint32_t lane = threadIdx.x % kGroupSize;
  uint64_t task = launch.first_task + blockIdx.x;
  uint32_t sequence = launch.tasks.sequence_of(task);
  uint32_t tilt = MayBeWeighted ? launch.tables.mixture.tilt_of(sequence) : 0;
  /// Those of the thread's warp.
  uint32_t groups = launch.tasks.groups_in_tile / kBlockWarps;
  uint32_t first_group = launch.tasks.group_of(task) + threadIdx.x / kGroupSize * groups;

  [[nodiscard]] __device__ __forceinline__ Scalar* scratch() const {
    const uint32_t size = launch.scratch_size + (IsStateShared ? 0 : launch.state_size);
    return launch.states + uint64_t{blockIdx.x} * size * kBlockThreads + threadIdx.x;
  }

  [[nodiscard]] __device__ __forceinline__ Scalar* state() const {
    extern __shared__ double shared_states[];
    return IsStateShared ? reinterpret_cast<Scalar*>(shared_states) + threadIdx.x
                         : scratch() + uint64_t{launch.scratch_size} * kBlockThreads;
  }

  /// Paths whose state fits in shared memory are short enough to finish.
  [[nodiscard]] __device__ __forceinline__ ThreadPoints<Scalar, MayBeWeighted> points(uint32_t replica,
                                                                                      uint32_t group) const {
    return {launch.sequence, replica, group, lane, IsStateShared ? nullptr : launch.cancellation};
  }
};

template <class Shape, bool IsStateShared, bool MayBeWeighted, class Scalar, class Function>
__device__ __forceinline__ void sum_tile(const Launch<Scalar>& launch, const Function& payoff) {
  const ThreadTask<Scalar, IsStateShared, MayBeWeighted> own{launch};
  const uint32_t lane = own.lane;
  const uint32_t first_group = own.first_group;

  // Lane k keeps the sums of the warp's group k.
  double sum = 0;
  double magnitudes = 0;
  Scalar largest = 0;
  uint32_t paying = 0;
  uint32_t fault = 0;
  for (uint32_t k = 0; k < own.groups && !launch.tasks.is_past_end(first_group + k); ++k) {
    auto points = own.points(own.sequence, first_group + k);
    Path<OneLane<Scalar>, decltype(points), kBlockThreads, Shape> path(launch.tables, points, own.state(), own.tilt);
    const Scalar paid = path.weighted(paid_on(path, payoff, points.index(), fault));
    const Scalar value = launch.tasks.counts(first_group + k, lane) ? paid : 0;
    const double of_group = sum_of_group(value);
    sum = lane == k ? of_group : sum;
    if (launch.values_per_task > 1) {
      const double size = __any_sync(0xffffffffU, value < 0) != 0 ? sum_of_group(magnitude(value)) : of_group;
      magnitudes = lane == k ? size : magnitudes;
      largest = maximum(largest, magnitude(value));
      paying += value != 0 ? 1 : 0;
    }
  }
  store_tile({sum, magnitudes, largest, static_cast<double>(paying), static_cast<double>(fault)},
             launch.values_per_task, launch.values + blockIdx.x * launch.values_per_task);
}

template <class Scalar, class Function, bool IsStateShared, bool MayBeWeighted,
          class Shape = KnownProcess<Process::plain>>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocks<Function>)
    sum_payoffs(const __grid_constant__ Launch<Scalar> launch, const __grid_constant__ Function payoff) {
  sum_tile<Shape, IsStateShared, MayBeWeighted>(launch, payoff);
}

#if !defined(__CUDACC_RTC__)

template <class Scalar, class Function>
Kernels kernels_of() {
  constexpr bool kIsF64 = sizeof(Scalar) == sizeof(double);
  return {.with_shared_state = reinterpret_cast<const void*>(sum_payoffs<Scalar, Function, true, false>),
          .weighted_with_shared_state = reinterpret_cast<const void*>(sum_payoffs<Scalar, Function, true, kIsF64>),
          .with_state_in_arena = reinterpret_cast<const void*>(sum_payoffs<Scalar, Function, false, kIsF64>)};
}

template <class Function>
const void* kernel_for_any_process() {
  return reinterpret_cast<const void*>(sum_payoffs<double, Function, false, true, AnyProcess>);
}

#endif

}  // namespace warpdice::detail::paths
