// What the runtime needs of a GPU back end.
#pragma once

#include <cstddef>
#include <string>

#include "warpdice/device.hpp"

namespace warpdice::runtime {

struct Census {
  int gpus = 0;
  std::string why_none;
};

/// A back end that the build lacks has no GPUs, so no Device leads to its other functions, which are null.
struct Gpus {
  /// Taken once. The first call starts the driver, which can take a second.
  const Census& (*census)() = nullptr;
  std::string (*describe)(int index) = nullptr;
  /// False for a GPU that is too old for this build, or that another process has for itself. CUDA only.
  bool (*can_run_kernels)(const Device&) = nullptr;

  void* (*allocate)(const Device&, std::size_t bytes) = nullptr;
  void (*release)(const Device&, void* data) noexcept = nullptr;

  /// In the order of the device's stream. CUDA only.
  void* (*allocate_in_stream)(const Device&, std::size_t bytes) = nullptr;
  void (*release_in_stream)(const Device&, void* data) noexcept = nullptr;

  /// Host memory that the GPU can copy into while the host works.
  void* (*allocate_pinned)(const Device&, std::size_t bytes) = nullptr;
  void (*release_pinned)(const Device&, void* data) noexcept = nullptr;

  /// The same GPU and memory, with a new stream or queue.
  Device (*open_queue)(const Device&) = nullptr;
  void (*close_queue)(const Device&) noexcept = nullptr;

  /// Either end may be host memory.
  void (*queue_copy)(const Device&, const void* from, void* to, std::size_t bytes) = nullptr;
  void (*synchronize)(const Device&) = nullptr;
};

const Gpus& cuda_gpus();
const Gpus& opencl_gpus();

/// For a device that is not the CPU.
inline const Gpus& gpus_of(const Device& device) {
  return device.backend() == Backend::cuda ? cuda_gpus() : opencl_gpus();
}

}  // namespace warpdice::runtime
