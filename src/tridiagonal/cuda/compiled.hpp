// Finds the CUDA kernels. Each type of element has a source of its own, so that they compile in parallel.
#pragma once

#include "runtime/cuda/faults.hpp"
#include "tridiagonal/gpu/kernels.hpp"

namespace warpdice::tridiagonal::cuda {

struct Arguments {
  Task task;
  Arrays arrays;
  /// Null if failures are no errors.
  runtime::cuda::FaultSlot* faults;
  runtime::Fault fault;
};

/// Returns the kernel, which takes Arguments, or null if there is none.
template <class T>
const void* compiled(gpu::Kernel kernel, const Jobs& jobs);

}  // namespace warpdice::tridiagonal::cuda
