#include "cuda.hpp"

#include "runtime/cuda/launch.hpp"
#include "warpdice/error.hpp"

namespace warpdice::python::cuda {

using runtime::cuda::check;
using runtime::cuda::CurrentDevice;

void* allocate(const Device& device, std::size_t bytes) { return runtime::cuda::allocate_in_stream(device, bytes); }

void release(const Device& device, void* data, bool was_shared) noexcept {
  try {
    const CurrentDevice current(device);
    if (was_shared) {
      cudaDeviceSynchronize();
    }
    runtime::cuda::release_in_stream(Device::cuda(device.index()), data);
  } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): the driver has shut down, and the memory is gone
  }
}

void follow_default_stream(const Device& device) {
  const CurrentDevice current(device);
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
  cudaError_t status = cudaEventRecord(event, nullptr);
  if (status == cudaSuccess) {
    status = cudaStreamWaitEvent(device.cuda_stream(), event);
  }
  cudaEventDestroy(event);
  check(status, "ordering two streams");
}

int gpu_of(const void* data) {
  cudaPointerAttributes pointer{};
  check(cudaPointerGetAttributes(&pointer, data), "looking up a pointer");
  return pointer.device;
}

void empty_cache() { runtime::cuda::trim_pools(); }

}  // namespace warpdice::python::cuda
