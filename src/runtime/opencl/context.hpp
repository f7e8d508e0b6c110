// The OpenCL devices of this machine, and what the library keeps for each context that it works in.
#pragma once

#include <map>
#include <mutex>
#include <string>

#include "runtime/gpus.hpp"
#include "runtime/opencl/api.hpp"
#include "runtime/opencl/opencl.hpp"

namespace warpdice {

namespace runtime::opencl {

struct DeviceInfo {
  cl_device_id id;
  std::string description;
  /// All that a compiled program depends on, beside its source.
  std::string compiler;
  /// Such as 90 for compute capability 9.0, or 0 for another maker's.
  unsigned nvidia_capability;
  bool is_gpu;
  bool has_own_memory;
  bool has_f64;
  bool has_exact_division;
};

struct BuiltKernel {
  cl_kernel kernel = nullptr;
  std::size_t most_items = 0;
  cl_ulong local_bytes = 0;
  /// A kernel holds its arguments, so one thread at a time sets them and launches.
  std::mutex mutex;
  /// The last HostTable, and its copy.
  std::string table_bytes;
  cl_mem table = nullptr;
};

}  // namespace runtime::opencl

/// Each lives for good, and keeps its cl_context alive.
struct detail::OpenclContext {
  cl_context context = nullptr;
  runtime::opencl::DeviceInfo gpu{};
  /// That of Device::opencl(index). Null in a user's context.
  cl_command_queue own_queue = nullptr;

  std::mutex kernels_mutex;
  std::map<std::string, cl_program> programs;
  std::map<std::string, runtime::opencl::BuiltKernel> kernels;
};

namespace runtime::opencl {

const Census& census();
std::string describe(int index);

/// Throws InvalidArgument for a device of another back end.
detail::OpenclContext& context_of(const Device& device);

cl_command_queue create_queue(const detail::OpenclContext& context);

}  // namespace runtime::opencl
}  // namespace warpdice
