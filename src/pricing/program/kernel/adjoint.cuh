// The adjoint's kernel: a thread for each path, and a block for each task.
#pragma once

#include "pricing/program/kernel/adjoint.hpp"
#include "warpdice/pricing/detail/kernel.cuh"

namespace warpdice::detail::paths {

/// A thread's scratch has its sums and then its tape. Each thread adds up its own paths first, the warps are then
/// added in pairs, and the lanes are folded last.
template <template <class> class Code, class Shape, bool IsStateShared, bool MayBeWeighted>
__device__ __forceinline__ void sum_derivatives_of_tile(const Launch<double>& launch, const AdjointTables& tables) {
  const ThreadTask<double, IsStateShared, MayBeWeighted> own{launch};
  const BumpedSequence bumped(tables, own.sequence);
  const uint32_t tilt = MayBeWeighted ? launch.tables.mixture.tilt_of(bumped.sequence) : 0;
  const uint32_t count = launch.values_per_task;
  const Strided<double, kBlockThreads> sums{own.scratch()};
  for (uint32_t k = 0; k < count; ++k) {
    sums[k] = 0;
  }
  const uint32_t end_group = own.first_group + own.groups;
  for (uint32_t group = own.first_group; group < end_group && !launch.tasks.is_past_end(group); ++group) {
    auto points = own.points(bumped.sequence, group);
    Path<OneLane<double>, decltype(points), kBlockThreads, Shape> path(launch.tables, points, own.state(), tilt);
    add_derivatives<Code<decltype(path)>>(tables, path, bumped.bump, &sums[count], sums,
                                          launch.tasks.counts(group, own.lane) ? 1.0 : 0.0);
  }
  __syncthreads();
  const Strided<double, kBlockThreads> of_block{sums.first - threadIdx.x + own.lane};
  for (uint32_t k = threadIdx.x / kGroupSize; k < count; k += kBlockWarps) {
    const double* const parts = &of_block[k];
    const double sum =
        sum_of_group(add(add(parts[0], parts[kGroupSize]), add(parts[2 * kGroupSize], parts[3 * kGroupSize])));
    if (own.lane == 0) {
      launch.values[uint64_t{blockIdx.x} * count + k] = sum;
    }
  }
}

}  // namespace warpdice::detail::paths
