// Stream-ordered allocation.
#include <fmt/format.h>

#include <limits>
#include <map>
#include <mutex>

#include "runtime/cuda/launch.hpp"
#include "runtime/trace.hpp"
#include "warpdice/error.hpp"

namespace warpdice::runtime::cuda {
namespace {

struct Pools {
  std::mutex mutex;
  std::map<int, cudaMemPool_t> of_gpu;
};

Pools& pools() {
  static auto* const instance = new Pools;
  return *instance;
}

/// The pool is our own, since the settings of the default one belong to the whole process.
cudaMemPool_t create_pool(const Device& device) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device.index();
  cudaMemPool_t pool = nullptr;
  check(cudaMemPoolCreate(&pool, &properties), "creating a memory pool");
  // Mapping memory anew takes several times as long as filling it. The driver still takes unused memory back when
  // another allocation in this process needs it.
  std::uint64_t kept_bytes = std::numeric_limits<std::uint64_t>::max();
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes), "creating a memory pool");
  return pool;
}

/// Returns null for a GPU that has no pools.
cudaMemPool_t pool_of(const Device& device) {
  const std::scoped_lock lock(pools().mutex);
  if (const auto known = pools().of_gpu.find(device.index()); known != pools().of_gpu.end()) {
    return known->second;
  }
  const bool has_pools = attribute_of(device, cudaDevAttrMemoryPoolsSupported) != 0;
  return pools().of_gpu[device.index()] = has_pools ? create_pool(device) : nullptr;
}

}  // namespace

void* allocate_in_stream(const Device& device, std::size_t bytes) {
  const CurrentDevice current(device);
  void* data = nullptr;
  // A graph owns the memory that is allocated while it is captured.
  const bool is_in_graph = is_capturing(device);
  cudaMemPool_t pool = is_in_graph ? nullptr : pool_of(device);
  const cudaError_t status = is_in_graph       ? cudaMallocAsync(&data, bytes, device.cuda_stream())
                             : pool != nullptr ? cudaMallocFromPoolAsync(&data, bytes, pool, device.cuda_stream())
                                               : cudaMalloc(&data, bytes);
  if (status != cudaSuccess) {
    check(status, fmt::format("allocating {} bytes on {}", bytes, device.name()));
  }
  return data;
}

void release_in_stream(const Device& device, void* data) noexcept try {
  const CurrentDevice current(device);
  if (is_capturing(device) || pool_of(device) != nullptr) {
    cudaFreeAsync(data, device.cuda_stream());
  } else {
    cudaFree(data);
  }
} catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): the driver has shut down, and the memory is gone
}

void trim_pools() {
  const std::scoped_lock lock(pools().mutex);
  for (const auto& [index, pool] : pools().of_gpu) {
    if (pool != nullptr) {
      const CurrentDevice current(Device::cuda(index));
      // Memory counts as unused only once the host has seen its release finish.
      check(cudaDeviceSynchronize(), "releasing cached memory");
      check(cudaMemPoolTrimTo(pool, 0), "releasing cached memory");
    }
  }
}

Scratch::Scratch(const Device& device, std::size_t bytes)
    : device_(device), bytes_(bytes), data_(allocate_in_stream(device, bytes)) {
  note_allocation(device.name(), bytes);
}

Scratch::~Scratch() {
  release_in_stream(device_, data_);
  note_release(device_.name(), bytes_);
}

}  // namespace warpdice::runtime::cuda
