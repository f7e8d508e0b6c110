// Where a CUDA thread stands in its warp, and the check that the whole warp calls together.
#pragma once

#if !defined(__CUDACC_RTC__)
#include <cstdio>
#endif

#include "config.hpp"

// Like assert, the check is on unless NDEBUG is defined.
#if !defined(WARPDICE_CHECK_WARPS)
#if defined(NDEBUG)
#define WARPDICE_CHECK_WARPS 0
#else
#define WARPDICE_CHECK_WARPS 1
#endif
#endif

namespace warpdice::detail {

inline constexpr unsigned kWarpThreads = 32;
inline constexpr unsigned kFullWarp = 0xffffffffU;

/// CUDA forms warps from consecutive values of this.
__device__ __forceinline__ unsigned thread_in_block() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

__device__ __forceinline__ std::uint64_t thread_in_grid() {
  const std::uint64_t block = blockIdx.x + gridDim.x * (blockIdx.y + std::uint64_t{gridDim.y} * blockIdx.z);
  const unsigned block_threads = blockDim.x * blockDim.y * blockDim.z;
  return block * block_threads + thread_in_block();
}

#if WARPDICE_CHECK_WARPS

__device__ __forceinline__ unsigned* warp_arrivals() {
  __shared__ unsigned of_warp[1024 / kWarpThreads];
  return &of_warp[thread_in_block() / kWarpThreads];
}

__device__ __forceinline__ void start_warp_check() {
  __syncwarp();
  atomicExch(warp_arrivals(), 0U);
  __syncwarp();
}

/// Threads may reach a call one after another, so being apart is no breach: never arriving is.
/// This waits some seconds for them, and cannot hang as a warp barrier would.
__device__ __noinline__ inline void await_full_warp() {
  constexpr unsigned kMaxNaps = 1U << 21;
  const unsigned ticket = atomicAdd(warp_arrivals(), 1U);
  const unsigned goal = (ticket / kWarpThreads + 1) * kWarpThreads;
  for (unsigned naps = 0; static_cast<int>(*static_cast<volatile unsigned*>(warp_arrivals()) - goal) < 0; ++naps) {
    if (naps == kMaxNaps) {
      printf("warpdice: thread %u drew from a warp engine without the rest of its warp\n", thread_in_block());
      __trap();
    }
    __nanosleep(1000);
  }
}

__device__ __forceinline__ void check_full_warp() {
  if (__activemask() != kFullWarp) {
    await_full_warp();
  }
}

#else

__device__ __forceinline__ void start_warp_check() {}
__device__ __forceinline__ void check_full_warp() {}

#endif

}  // namespace warpdice::detail
