// Launches the kernels of kernels.cuh.
#include "runtime/cuda/launch.hpp"

#include <algorithm>

#include "tridiagonal/backends.hpp"
#include "tridiagonal/cuda/compiled.hpp"

namespace warpdice::tridiagonal::cuda {
namespace {

const void* code_of(const Work& work, gpu::Kernel kernel) {
  return work.type.with([&]<class T>(T /*type*/) { return compiled<T>(kernel, work.jobs); });
}

int max_shared_bytes(const Device& device) {
  return runtime::cuda::attribute_of(device, cudaDevAttrMaxSharedMemoryPerBlockOptin);
}

}  // namespace

void check_usable(const Device& device, const void* data, std::size_t alignment, std::string_view operation,
                  std::string_view role) {
  const runtime::cuda::CurrentDevice current(device);
  runtime::cuda::check_usable(device, data, alignment, operation, role);
}

unsigned multiprocessors(const Device& device) {
  return static_cast<unsigned>(runtime::cuda::attribute_of(device, cudaDevAttrMultiProcessorCount));
}

unsigned max_items(const Work& work, gpu::Kernel kernel) {
  const Device& device = work.device;
  const runtime::cuda::CurrentDevice current(device);
  const void* const code = code_of(work, kernel);
  if (code == nullptr ||
      (kernel.form == gpu::Form::rows_in_clusters && !runtime::cuda::has_clusters(device, work.operation(), code))) {
    return 0;
  }
  const unsigned by_registers = runtime::cuda::most_threads(device, work.operation(), code);
  const std::size_t slot = gpu::sizes_of(work, kernel.family).slot;
  if (slot == 0) {
    return by_registers;
  }
  const std::size_t by_memory = static_cast<std::size_t>(max_shared_bytes(device)) / slot -
                                (kernel.form == gpu::Form::rows_in_clusters ? gpu::kMaxClusterWidth : 0);
  return std::min(by_registers, static_cast<unsigned>(by_memory) / runtime::cuda::kWarpSize * runtime::cuda::kWarpSize);
}

void launch(const Work& work, const gpu::Launch& launch) {
  const runtime::cuda::CurrentDevice current(work.device);
  const auto [family, form] = launch.kernel;
  Arguments arguments{launch.task, work.arrays, work.throws ? runtime::cuda::fault_slot(work.device) : nullptr,
                      blank_fault(work)};
  void* pointer = &arguments;
  constexpr uint32_t kMaxRetryBlocks = 2048;
  const bool takes_turns = gpu::is_fallback(family) && form != gpu::Form::runs;
  const uint32_t blocks = takes_turns ? std::min(launch.task.groups, kMaxRetryBlocks) : launch.task.groups;
  const auto cluster = static_cast<unsigned>(launch.task.phase == kSolveTogether ? launch.task.tiles : 1);
  const uint64_t slots = launch.items + (cluster > 1 ? launch.task.width : 0);
  const std::size_t shared_bytes = divide_up(slots, kWarpItems) * kWarpItems * gpu::sizes_of(work, family).slot;
  const void* const code = code_of(work, launch.kernel);
  if (constexpr std::size_t kWithoutAsking = 48 << 10; shared_bytes > kWithoutAsking) {
    // Every thread asks for the same limit, so none lowers another's.
    runtime::cuda::check(
        cudaFuncSetAttribute(code, cudaFuncAttributeMaxDynamicSharedMemorySize, max_shared_bytes(work.device)),
        "allowing a kernel more shared memory");
  }
  runtime::cuda::launch_blocks(work.device, {work.operation(), code, blocks, launch.items, shared_bytes, cluster},
                               &pointer);
}

}  // namespace warpdice::tridiagonal::cuda
