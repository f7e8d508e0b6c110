// Launching kernels: error checks, the current device, and shapes that fit.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "warpdice/device.hpp"

namespace warpdice::runtime::cuda {

inline constexpr unsigned kWarpSize = 32;

/// Throws DeviceError unless the call succeeded.
void check(cudaError_t status, std::string_view doing);

int attribute_of(const Device& device, cudaDeviceAttr attribute);

/// Makes a GPU current, and afterwards leaves the thread as it was, without a context on any other GPU.
class CurrentDevice {
 public:
  explicit CurrentDevice(const Device& device);
  ~CurrentDevice();
  CurrentDevice(const CurrentDevice&) = delete;
  CurrentDevice& operator=(const CurrentDevice&) = delete;

 private:
  bool has_pushed_ = false;
};

bool is_capturing(const Device& device);

/// Throws InvalidArgument if a kernel on this device could not use the memory.
void check_usable(const Device& device, const void* data, std::size_t alignment, std::string_view operation,
                  std::string_view role);

/// Allocates in the order of the device's stream, from a pool that keeps freed memory for the next allocation.
/// A GPU without memory pools, such as a virtual one, gets plain allocations.
void* allocate_in_stream(const Device& device, std::size_t bytes);
void release_in_stream(const Device& device, void* data) noexcept;

/// Gives the pools' unused memory back to the driver.
void trim_pools();

/// A temporary from allocate_in_stream.
class Scratch {
 public:
  Scratch(const Device& device, std::size_t bytes);
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] void* data() const { return data_; }

 private:
  Device device_;
  std::size_t bytes_;
  void* data_ = nullptr;
};

/// The largest block that the compiled kernel allows, which may be smaller than the GPU's.
unsigned most_threads(const Device& device, std::string_view name, const void* kernel);

/// Whether the GPU, and the code that it runs for the kernel, have clusters of blocks.
bool has_clusters(const Device& device, std::string_view name, const void* kernel);

struct BlockLaunch {
  std::string_view name;
  const void* kernel;
  std::uint64_t blocks;
  unsigned threads;
  std::size_t dynamic_shared_bytes;
  /// At most 8, and it divides the blocks.
  unsigned blocks_in_cluster = 1;
  /// All blocks run at once, and may wait for each other. Not with clusters.
  bool is_cooperative = false;
};

/// The most blocks that a cooperative launch may have.
std::uint64_t most_resident_blocks(const Device& device, const void* kernel, unsigned threads);

void launch_blocks(const Device& device, const BlockLaunch& work, void** arguments);

/// A kernel that works with any whole number of warps in a block, up to `preferred_threads`.
struct WarpLaunch {
  std::string_view name;
  const void* kernel;
  std::uint64_t warps;
  unsigned preferred_threads;
};

/// Launches in the largest blocks that the compiled kernel allows.
void launch(const Device& device, const WarpLaunch& work, void** arguments);

template <class Argument>
void launch(const Device& device, std::string_view name, void (*kernel)(Argument), std::uint64_t warps,
            unsigned preferred_threads, Argument argument) {
  void* pointer = static_cast<void*>(&argument);
  launch(device, {name, reinterpret_cast<const void*>(kernel), warps, preferred_threads}, &pointer);
}

}  // namespace warpdice::runtime::cuda
