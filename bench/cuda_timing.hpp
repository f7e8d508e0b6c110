// Timing work on a GPU.
#pragma once

#include <cuda_runtime_api.h>

#include "bench/timing.hpp"
#include "runtime/cuda/launch.hpp"

namespace warpdice::bench {

/// The time between two events around the work, in the default stream. What comes `before` keeps the GPU busy
/// meanwhile, so that no launch latency is counted.
inline double gpu_seconds_after(const Work& before, const Work& work) {
  using runtime::cuda::check;
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  check(cudaEventCreate(&start), "creating an event");
  check(cudaEventCreate(&stop), "creating an event");
  before();
  check(cudaEventRecord(start), "recording an event");
  work();
  check(cudaEventRecord(stop), "recording an event");
  check(cudaEventSynchronize(stop), "the timed work");
  check(cudaGetLastError(), "the timed work");
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start, stop), "reading the events");
  cudaEventDestroy(start);
  cudaEventDestroy(stop);
  return milliseconds / 1e3;
}

inline double gpu_seconds(const Work& work) { return gpu_seconds_after(work, work); }

}  // namespace warpdice::bench
