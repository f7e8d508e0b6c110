// The Monte Carlo kernel: a thread for each path, and a block for each task.
#pragma once

#include "warpdice/pricing/detail/path.hpp"

namespace warpdice::detail::paths {

template <class Scalar>
struct ThreadPoints {
  const Sequence& sequence;
  uint32_t replica, group, lane;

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

__device__ __forceinline__ double plus_other_lane(double value, uint32_t distance) {
  return add(value, __shfl_xor_sync(0xffffffffU, value, static_cast<int>(distance)));
}

template <class Scalar, class Function, bool IsStateShared>
__global__ void __launch_bounds__(kBlockThreads)
    sum_payoffs(const __grid_constant__ Launch<Scalar> launch, const __grid_constant__ Function payoff) {
  extern __shared__ double shared_states[];
  const uint32_t lane = threadIdx.x % kGroupSize;
  const uint32_t warp = threadIdx.x / kGroupSize;
  Scalar* const states = IsStateShared ? reinterpret_cast<Scalar*>(shared_states)
                                       : launch.states + uint64_t{blockIdx.x} * launch.state_size * kBlockThreads;
  const uint64_t task = launch.first_task + blockIdx.x;
  const uint32_t replica = launch.tasks.replica_of(task);
  const uint32_t groups = launch.tasks.groups_in_tile / kBlockWarps;
  const uint32_t first_group = launch.tasks.group_of(task) + warp * groups;

  // Lane k keeps the sum of the warp's group k.
  double sum = 0;
  for (uint32_t k = 0; k < groups && !launch.tasks.is_past_end(first_group + k); ++k) {
    ThreadPoints<Scalar> points{launch.sequence, replica, first_group + k, lane};
    Path<OneLane<Scalar>, ThreadPoints<Scalar>, kBlockThreads> path(launch.tables, points, states + threadIdx.x);
    const auto paid = static_cast<Scalar>(payoff(path));
    double value = launch.tasks.counts(first_group + k, lane) ? paid : 0;
    WARPDICE_UNROLL
    for (uint32_t half = kGroupSize / 2; half > 0; half /= 2) {
      value = plus_other_lane(value, half);
    }
    sum = lane == k ? value : sum;
  }
  for (uint32_t distance = 1; distance < groups; distance *= 2) {
    sum = plus_other_lane(sum, distance);
  }

  __shared__ double of_warp[kBlockWarps];
  if (lane == 0) {
    of_warp[warp] = sum;
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    launch.sums[blockIdx.x] = add(add(of_warp[0], of_warp[1]), add(of_warp[2], of_warp[3]));
  }
}

template <class Scalar, class Function>
Kernels kernels_of() {
  return {.with_shared_state = reinterpret_cast<const void*>(sum_payoffs<Scalar, Function, true>),
          .with_state_in_arena = reinterpret_cast<const void*>(sum_payoffs<Scalar, Function, false>)};
}

}  // namespace warpdice::detail::paths
