// Working beside your own OpenCL code: your cl_mem as a Buffer, and a Buffer as a cl_mem.
//
// The data() of memory on an OpenCL device only stands for a place in a cl_mem. Pass it to this library alone.
#pragma once

#include <cstddef>
#include <string>

#include "warpdice/buffer.hpp"
#include "warpdice/sobol.hpp"
#include "warpdice/tables.hpp"

/// What a cl_mem points to.
struct _cl_mem;  // NOLINT(bugprone-reserved-identifier)

namespace warpdice {

namespace detail {
Allocation adopt_memory(const Device& device, _cl_mem* memory);
}

namespace opencl {

/// All of your cl_mem, which is retained while the buffer lives. `device` has a queue of the same context.
template <class T>
Buffer<T> adopt(const Device& device, _cl_mem* memory) {
  return Buffer<T>(detail::adopt_memory(device, memory));
}

struct Place {
  _cl_mem* memory;
  std::size_t byte_offset;
};

/// Where the elements at `data` are, for your kernels. The memory is not retained for you.
Place place_of(const Device& device, const void* data);

/// For wd_categorical and wd_sobol_f32 and their like, while the distribution lives.
inline _cl_mem* table_of(const Categorical& categorical) {
  return place_of(categorical.device(), setup_of(categorical.view()).columns).memory;
}
inline _cl_mem* table_of(const Sobol& sobol) {
  return place_of(sobol.device(), tables_of(sobol.view()).directions).memory;
}

/// <warpdice/kernel/warpdice.cl> with all that it includes, to put before your own source.
std::string kernel_header();

/// What clBuildProgram needs so that your kernels give the library's bits.
std::string build_options(const Device& device);

}  // namespace opencl
}  // namespace warpdice
