// What the solver needs of each back end. Each `solve` returns the method that it began with.
#pragma once

#include "tridiagonal/jobs.hpp"

namespace warpdice::tridiagonal {

namespace cpu {

template <class T>
Method solve(const Work<T>& work, Buffer<std::byte>& workspace);

/// Runs the compensated sweep on the jobs that are `wanted`, and gives every job its final status.
template <class T>
void finish(const Work<T>& work, uint32_t wanted, Buffer<std::byte>& workspace);

/// Throws for the first job that has failed, unless the caller asked for statuses.
template <class T>
void throw_first_failure(const Work<T>& work);

/// Thomas's factors for the work's matrices, or none if they would never be used.
template <class T>
Buffer<T> factor(const Work<T>& work);

}  // namespace cpu

namespace gpu {

template <class T>
Method solve(const Work<T>& work, Buffer<std::byte>& workspace);

/// Waits for the GPU, and does what cpu::finish does on copies of the arrays. It throws for a failure at once.
template <class T>
void finish_on_host(const Work<T>& work, uint32_t wanted);

/// The kernels. The last two are further forms of scan_rows, which a back end may lack.
enum class Kernel : std::uint8_t {
  scan_rows,
  scan_runs,
  thomas,
  pivot_rows,
  pivot_runs,
  finish_open,
  finish_ring,
  scan_rows_in_clusters,
  scan_long_parts
};

struct Launch {
  Kernel kernel;
  unsigned items;
  Task task;
};

}  // namespace gpu

namespace cuda {

/// Throws unless a kernel could use the memory.
void check_usable(const Device& device, const void* data, std::size_t alignment, std::string_view role);

/// The most work-items that a group may have, or 0 if the kernel cannot run on the device. For a tree it is also what
/// a multiprocessor holds at once.
template <class T>
unsigned max_items(const Device& device, gpu::Kernel kernel);

template <class T>
void launch(const Work<T>& work, const gpu::Launch& launch);

}  // namespace cuda

namespace opencl {

template <class T>
unsigned max_items(const Device& device, gpu::Kernel kernel);

template <class T>
void launch(const Work<T>& work, const gpu::Launch& launch);

}  // namespace opencl

}  // namespace warpdice::tridiagonal
