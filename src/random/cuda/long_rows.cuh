// Dirichlet and normal vectors that are too long for a thread each. Their kernels work on many rows in passes.
#pragma once

#include "random/cuda/launch.cuh"

namespace warpdice::random::cuda {

inline constexpr std::uint64_t kMinLongRow = 32;

template <class Real>
void fill_long_rows(const Launcher& launcher, const DirichletRequest<Real>& request);
template <class Real>
void fill_long_rows(const Launcher& launcher, const NormalVectorRequest<Real>& request);

/// For a kernel that needs blocks of exactly this size.
template <class Job>
void launch_grid(const Launcher& launcher, void (*kernel)(Job), std::uint64_t blocks, unsigned threads, Job job) {
  void* argument = &job;
  runtime::cuda::launch_blocks(
      launcher.device, {launcher.operation, reinterpret_cast<const void*>(kernel), blocks, threads, 0}, &argument);
}

WARPDICE_FUNCTION std::uint64_t pieces_in(std::uint64_t count, std::uint64_t size) { return (count + size - 1) / size; }

}  // namespace warpdice::random::cuda
