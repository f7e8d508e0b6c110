// The benchmark's own kernels. Each call queues work in the default stream.
#pragma once

#include <cstddef>

namespace warpdice::bench {

/// Stores bytes that cost next to nothing to make and do not compress. `bytes` is a multiple of 4096.
void store_ceiling(void* out, std::size_t bytes);

/// Each sums `values` draws inside a kernel, as a simulation would, and writes kSummingThreads sums.
inline constexpr unsigned kSummingThreads = 1U << 19;
void sum_normals(float* sums, std::size_t values);
void sum_curand_normals(float* sums, std::size_t values);
void sum_gammas(float* sums, std::size_t values, float shape);

}  // namespace warpdice::bench
