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

/// The last two are further forms of the scan's tree_of_rows, which a back end may lack.
enum class Step : std::uint8_t { tree_of_rows, tree_of_runs, finish, tree_in_clusters, tree_of_long_parts };

struct Kernel {
  Step step;
  bool pivots;

  [[nodiscard]] constexpr unsigned part_rows() const {
    return step == Step::tree_of_runs         ? 1
           : pivots                           ? kPivotedRows
           : step == Step::tree_of_long_parts ? kLongRows
                                              : kPlainRows;
  }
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

/// The largest group, which for a tree is also what a multiprocessor holds at once. 0 if the kernel cannot run there.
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
