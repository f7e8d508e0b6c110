// The adjoint's kernel: a thread for each path, and a block for each task.
#pragma once

#include "pricing/program/kernel/adjoint.hpp"
#include "warpdice/pricing/detail/kernel.cuh"

namespace warpdice::detail::paths {

/// No other thread has the same sums, so their order is fixed. An atomic addition serves because it is not waited for.
struct ThreadSums {
  Strided<double, kBlockThreads> sums;

  __device__ __forceinline__ void increase(uint32_t place, double value) const { atomicAdd(&sums[place], value); }
  __device__ __forceinline__ void increase_lane(uint32_t place, uint32_t /*lane*/, double value) const {
    increase(place, value);
  }

  __device__ __forceinline__ void increase_batch(uint32_t place, double (&terms)[kBatch]) const {
    WARPDICE_UNROLL
    for (uint32_t distance = 1; distance < kBatch; distance *= 2) {
      const bool is_odd = (threadIdx.x & distance) != 0;
      WARPDICE_UNROLL
      for (uint32_t k = 0; k < kBatch / 2 / distance; ++k) {
        const double even = terms[2 * k];
        const double odd = terms[2 * k + 1];
        terms[k] = add(is_odd ? odd : even, of_other_lane(is_odd ? even : odd, distance));
      }
    }
    increase(place, terms[0]);
  }
};

/// A thread's scratch has its sums and then its tape. Each thread adds up its own paths first, the warps are then
/// added in pairs, and the lanes are folded last.
template <template <class> class Code, class Shape, bool IsStateShared, bool MayBeWeighted>
__device__ __forceinline__ void sum_derivatives_of_tile(const Launch<double>& launch, const AdjointTables& tables) {
  const ThreadTask<double, IsStateShared, MayBeWeighted> own{launch};
  const BumpedSequence bumped(tables, own.sequence);
  const uint32_t tilt = MayBeWeighted ? launch.tables.mixture.tilt_of(bumped.sequence) : 0;
  const uint32_t count = tables.own_sums + tables.batches;
  const Strided<double, kBlockThreads> sums{own.scratch()};
  for (uint32_t k = 0; k < count; ++k) {
    sums[k] = 0;
  }
  const uint32_t end_group = own.first_group + own.groups;
  for (uint32_t group = own.first_group; group < end_group && !launch.tasks.is_past_end(group); ++group) {
    auto points = own.points(false, bumped.sequence, group);
    Path<OneLane<double>, decltype(points), kBlockThreads, Shape> path(launch.tables, points, own.state(), tilt);
    add_derivatives<Code<decltype(path)>>(tables, path, bumped.bump, &sums[count], ThreadSums{sums},
                                          launch.tasks.counts(group, own.lane) ? 1.0 : 0.0);
  }
  __threadfence();
  __syncthreads();
  const Strided<double, kBlockThreads> of_block{sums.first - threadIdx.x + own.lane};
  double* const values = launch.values + uint64_t{blockIdx.x} * launch.values_per_task;
  for (uint32_t k = threadIdx.x / kGroupSize; k < count; k += kBlockWarps) {
    // The additions went past this multiprocessor's cache, so the loads must too.
    const auto part = [&](uint32_t warp) { return __ldcg(&of_block[k] + warp * kGroupSize); };
    double sum = add(add(part(0), part(1)), add(part(2), part(3)));
    const uint32_t width = k < tables.own_sums ? 1 : kBatch;
    for (uint32_t half = kGroupSize / 2; half >= width; half /= 2) {
      sum = add(sum, of_other_lane(sum, half));
    }
    if (own.lane < width) {
      values[width == 1 ? k : tables.own_sums + (k - tables.own_sums) * kBatch + own.lane] = sum;
    }
  }
}

}  // namespace warpdice::detail::paths
