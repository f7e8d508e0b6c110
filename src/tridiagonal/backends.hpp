// What the solver needs of each back end. Each `solve` returns the method that it began with.
#pragma once

#include "tridiagonal/jobs.hpp"

namespace warpdice::tridiagonal {

namespace cpu {

template <class T>
Method solve(const Work<T>& work, Buffer<std::byte>& room);

/// Thomas's factors for the work's matrices, or none if they would never be used.
template <class T>
Buffer<T> factor(const Work<T>& work);

}  // namespace cpu

namespace gpu {

template <class T>
Method solve(const Work<T>& work, Buffer<std::byte>& room);

enum class Step : std::uint8_t { tree_of_rows, tree_of_runs, finish, cluster_of_rows };

struct Kernel {
  Step step;
  bool pivots;
};

/// Groups of the pivoting tree are smaller, since it needs more registers.
constexpr unsigned most_items_of(bool pivots) { return pivots ? 256 : 512; }

struct Launch {
  Kernel kernel;
  unsigned items;
  Task task;
};

}  // namespace gpu

namespace cuda {

/// Throws unless a kernel could use the memory.
void check_usable(const Device& device, const void* data, std::size_t alignment, std::string_view role);

/// 0 if the kernel cannot run there.
template <class T>
unsigned most_items(const Device& device, gpu::Kernel kernel);

template <class T>
void launch(const Work<T>& work, const gpu::Launch& launch);

}  // namespace cuda

namespace opencl {

template <class T>
unsigned most_items(const Device& device, gpu::Kernel kernel);

template <class T>
void launch(const Work<T>& work, const gpu::Launch& launch);

}  // namespace opencl

}  // namespace warpdice::tridiagonal
