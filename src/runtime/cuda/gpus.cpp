#include "runtime/gpus.hpp"

#include <fmt/format.h>

#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/faults.hpp"
#include "runtime/cuda/launch.hpp"
#include "runtime/fail.hpp"
#include "runtime/fork.hpp"

namespace warpdice::runtime {

namespace cuda {
namespace {

std::string version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

std::string explain_absence(cudaError_t status) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) {
    return "no NVIDIA driver is installed";
  }
  if (status == cudaErrorInsufficientDriver) {
    return fmt::format("the NVIDIA driver supports CUDA {}, and this build needs {}", version_text(driver),
                       version_text(CUDART_VERSION));
  }
  if (status == cudaSuccess || status == cudaErrorNoDevice) {
    return "the NVIDIA driver shows no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES";
  }
  return cudaGetErrorString(status);
}

Census take_census() {
  if (driver() != nullptr) {
    note_driver_start();
  }
  int gpus = 0;
  const cudaError_t status = cudaGetDeviceCount(&gpus);
  if (status == cudaSuccess && gpus > 0) {
    return {.gpus = gpus, .why_none = {}};
  }
  cudaGetLastError();
  return {.gpus = 0, .why_none = explain_absence(status)};
}

const Census& census() {
  static const Census taken = take_census();
  return taken;
}

std::string describe(int index) {
  cudaDeviceProp gpu{};
  check(cudaGetDeviceProperties(&gpu, index), "asking about the device");
  return fmt::format("{}, compute capability {}.{}, {} multiprocessors, {} MiB", gpu.name, gpu.major, gpu.minor,
                     gpu.multiProcessorCount, gpu.totalGlobalMem >> 20);
}

bool can_run_kernels(const Device& device) try {
  // Asking this first spares an old GPU the context.
  constexpr int kMinCapability = 75;
  if (10 * attribute_of(device, cudaDevAttrComputeCapabilityMajor) +
          attribute_of(device, cudaDevAttrComputeCapabilityMinor) <
      kMinCapability) {
    return false;
  }
  const CurrentDevice current(device);
  return loads_kernels();
} catch (const DeviceError&) {
  return false;
}

/// Even a call that finds its GPU from a pointer would create a context on GPU 0 if none were current.
template <class Release>
void release_on(const Device& device, const Release& release) noexcept try {
  const CurrentDevice current(device);
  release();
} catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): the driver has shut down, and its resources are gone
}

void* allocate(const Device& device, std::size_t bytes) {
  const CurrentDevice current(device);
  void* data = nullptr;
  check(cudaMalloc(&data, bytes), fmt::format("allocating {} bytes on {}", bytes, device.name()));
  return data;
}

// cudaFree waits for work that may still use the memory.
void release(const Device& device, void* data) noexcept {
  release_on(device, [&] { cudaFree(data); });
}

void* allocate_pinned(const Device& device, std::size_t bytes) {
  const CurrentDevice current(device);
  void* data = nullptr;
  check(cudaMallocHost(&data, bytes), fmt::format("allocating {} bytes of pinned host memory", bytes));
  return data;
}

void release_pinned(const Device& device, void* data) noexcept {
  release_on(device, [&] { cudaFreeHost(data); });
}

Device open_queue(const Device& device) {
  const CurrentDevice current(device);
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return Device::cuda(device.index(), stream);
}

void close_queue(const Device& device) noexcept {
  release_on(device, [&] { cudaStreamDestroy(device.cuda_stream()); });
}

void queue_copy(const Device& device, const void* from, void* to, std::size_t bytes) {
  const CurrentDevice current(device);
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, device.cuda_stream()), "a copy");
}

void synchronize(const Device& device) {
  const CurrentDevice current(device);
  check(cudaStreamSynchronize(device.cuda_stream()), "work in the stream");
  raise_fault(device);
}

}  // namespace
}  // namespace cuda

const Gpus& cuda_gpus() {
  static constexpr Gpus kGpus{.census = cuda::census,
                              .describe = cuda::describe,
                              .can_run_kernels = cuda::can_run_kernels,
                              .allocate = cuda::allocate,
                              .release = cuda::release,
                              .allocate_in_stream = cuda::allocate_in_stream,
                              .release_in_stream = cuda::release_in_stream,
                              .allocate_pinned = cuda::allocate_pinned,
                              .release_pinned = cuda::release_pinned,
                              .open_queue = cuda::open_queue,
                              .close_queue = cuda::close_queue,
                              .queue_copy = cuda::queue_copy,
                              .synchronize = cuda::synchronize};
  return kGpus;
}

}  // namespace warpdice::runtime
