// What the solver needs of each back end. Each `solve` returns the method that it began with.
#pragma once

#include "tridiagonal/gpu/kernels.hpp"

namespace warpdice::tridiagonal {

namespace cpu {

Method solve(const Work& work, Workspace& workspace);

/// Runs the compensated sweep on the jobs that are `wanted`, and gives every job its final status.
void finish(const Work& work, uint32_t wanted, Workspace& workspace);

/// Throws for the first job that has failed, unless the caller asked for statuses.
void throw_first_failure(const Work& work);

/// The size of the factors of the work's matrices, which is 0 if they would never be used.
std::size_t factor_bytes(const Work& work);

/// Factors the work's distinct matrices, into memory that is aligned to a cache line. With `has_one_use`, it leaves out
/// what the work's own jobs would not need.
void factor(const Work& work, void* factors, bool has_one_use = false);

}  // namespace cpu

namespace gpu {

Method solve(const Work& work, Workspace& workspace);

/// Waits for the GPU, and does what cpu::finish does on copies of the arrays. It throws for a failure at once.
void finish_on_host(const Work& work, uint32_t wanted);

}  // namespace gpu

namespace cuda {

/// Throws unless a kernel could use the memory.
void check_usable(const Device& device, const void* data, std::size_t alignment, std::string_view operation,
                  std::string_view role);

unsigned multiprocessors(const Device& device);

/// The most work-items that a group may have, or 0 if the kernel cannot run on the device. For a tree it is also what
/// a multiprocessor holds at once.
unsigned max_items(const Work& work, gpu::Kernel kernel);

void launch(const Work& work, const gpu::Launch& launch);

}  // namespace cuda

namespace opencl {

unsigned max_items(const Work& work, gpu::Kernel kernel);

void launch(const Work& work, const gpu::Launch& launch);

}  // namespace opencl

}  // namespace warpdice::tridiagonal
