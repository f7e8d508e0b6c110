#include "runtime/cuda/launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <mutex>
#include <utility>

#include "runtime/alignment.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/fail.hpp"
#include "runtime/fork.hpp"
#include "runtime/trace.hpp"

namespace warpdice::runtime::cuda {
namespace {

cudaFuncAttributes kernel_limits(const Device& device, std::string_view name, const void* kernel) {
  static std::mutex mutex;
  static std::map<std::pair<int, const void*>, cudaFuncAttributes> known;
  const std::scoped_lock lock(mutex);
  const std::pair key{device.index(), kernel};
  if (const auto found = known.find(key); found != known.end()) {
    return found->second;
  }
  cudaFuncAttributes limits{};
  check(cudaFuncGetAttributes(&limits, kernel), fmt::format("loading the kernel of {}", name));
  return known[key] = limits;
}

struct Contexts {
  decltype(&cuCtxGetDevice) current_device = WARPDICE_FROM(driver(), cuCtxGetDevice);
  decltype(&cuCtxPushCurrent) push = WARPDICE_FROM(driver(), cuCtxPushCurrent);
  decltype(&cuCtxPopCurrent) pop = WARPDICE_FROM(driver(), cuCtxPopCurrent);
  decltype(&cuDevicePrimaryCtxRetain) retain = WARPDICE_FROM(driver(), cuDevicePrimaryCtxRetain);
  decltype(&cuGetErrorString) error_text = WARPDICE_FROM(driver(), cuGetErrorString);

  std::mutex mutex;
  /// Each stays retained, as it would by CUDA's runtime.
  std::map<int, CUcontext> primary;

  void check(CUresult status) const {
    if (const char* text = "an unknown error"; status != CUDA_SUCCESS) {
      error_text(status, &text);
      fail<DeviceError>("cuda: choosing the device failed: {}", text);
    }
  }

  CUcontext primary_of(int index) {
    const std::scoped_lock lock(mutex);
    CUcontext& context = primary[index];
    if (context == nullptr) {
      check(retain(&context, index));
    }
    return context;
  }
};

Contexts& contexts() {
  // Never destroyed: a static Buffer may be released after this file's statics are gone.
  static auto* const instance = new Contexts;
  return *instance;
}

}  // namespace

int attribute_of(const Device& device, cudaDeviceAttr attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, device.index()), "asking about the device");
  return value;
}

void check(cudaError_t status, std::string_view doing) {
  if (status != cudaSuccess) {
    cudaGetLastError();  // or the caller's next check would see this error again
    fail<DeviceError>("cuda: {} failed: {}", doing, cudaGetErrorString(status));
  }
}

// Going back with cudaSetDevice would create a context on the previous GPU, which is GPU 0 in a new thread.
CurrentDevice::CurrentDevice(const Device& device) {
  check_driver(device);
  if (CUdevice current = -1; contexts().current_device(&current) != CUDA_SUCCESS || current != device.index()) {
    contexts().check(contexts().push(contexts().primary_of(device.index())));
    has_pushed_ = true;
  }
}

CurrentDevice::~CurrentDevice() {
  if (CUcontext popped = nullptr; has_pushed_) {
    contexts().pop(&popped);
  }
}

bool is_capturing(const Device& device) {
  const CurrentDevice current(device);
  cudaStreamCaptureStatus status{};
  check(cudaStreamIsCapturing(device.cuda_stream(), &status), "asking whether the stream is being captured");
  return status != cudaStreamCaptureStatusNone;
}

void check_usable(const Device& device, const void* data, std::size_t alignment, std::string_view operation,
                  std::string_view role) {
  check_aligned(operation, role, data, alignment);
  cudaPointerAttributes pointer{};
  check(cudaPointerGetAttributes(&pointer, data), "looking up a pointer");
  if (pointer.type == cudaMemoryTypeDevice && pointer.device != device.index()) {
    fail("{}: {} must be memory of {}, got memory of cuda:{}", operation, role, device.name(), pointer.device);
  }
  // Memory that a graph allocates looks the same until the graph runs.
  if (pointer.type == cudaMemoryTypeUnregistered && attribute_of(device, cudaDevAttrPageableMemoryAccess) == 0 &&
      !is_capturing(device)) {
    fail("{}: {} must be memory of {}, got ordinary host memory", operation, role, device.name());
  }
}

unsigned most_threads(const Device& device, std::string_view name, const void* kernel) {
  return static_cast<unsigned>(kernel_limits(device, name, kernel).maxThreadsPerBlock);
}

bool has_clusters(const Device& device, std::string_view name, const void* kernel) {
  return attribute_of(device, cudaDevAttrClusterLaunch) != 0 && kernel_limits(device, name, kernel).ptxVersion >= 90;
}

std::uint64_t most_resident_blocks(const Device& device, const void* kernel, unsigned threads) {
  int on_each = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&on_each, kernel, static_cast<int>(threads), 0),
        "asking about a kernel");
  const int blocks = attribute_of(device, cudaDevAttrMultiProcessorCount) * on_each;
  return attribute_of(device, cudaDevAttrCooperativeLaunch) != 0 ? static_cast<std::uint64_t>(blocks) : 0;
}

void launch_blocks(const Device& device, const BlockLaunch& work, void** arguments) {
  if (work.blocks > std::numeric_limits<int>::max()) {
    fail("{}: one launch can have 2^31 - 1 blocks, and this needs {}", work.name, work.blocks);
  }
  if (tracing()) {
    const cudaFuncAttributes limits = kernel_limits(device, work.name, work.kernel);
    trace(fmt::format("{}: launch {}: {} blocks of {} threads (kernel limit {}), {} registers, {} bytes shared",
                      device.name(), work.name, work.blocks, work.threads, limits.maxThreadsPerBlock, limits.numRegs,
                      limits.sharedSizeBytes + work.dynamic_shared_bytes));
  }
  cudaLaunchAttribute manner{};
  if (work.is_cooperative) {
    manner.id = cudaLaunchAttributeCooperative;
    manner.val.cooperative = 1;
  } else {
    manner.id = cudaLaunchAttributeClusterDimension;
    manner.val.clusterDim = {work.blocks_in_cluster, 1, 1};
  }
  const cudaLaunchConfig_t shape{static_cast<unsigned>(work.blocks),
                                 work.threads,
                                 work.dynamic_shared_bytes,
                                 device.cuda_stream(),
                                 &manner,
                                 work.is_cooperative || work.blocks_in_cluster > 1 ? 1U : 0U};
  check(cudaLaunchKernelExC(&shape, work.kernel, arguments), "launching a kernel");
}

void launch(const Device& device, const WarpLaunch& work, void** arguments) {
  const unsigned block_warps =
      std::min(work.preferred_threads, most_threads(device, work.name, work.kernel)) / kWarpSize;
  if (block_warps == 0) {
    fail<DeviceError>("{}: its kernel needs more registers than {} has for one warp", work.name, device.name());
  }
  const std::uint64_t blocks = (work.warps + block_warps - 1) / block_warps;
  launch_blocks(device, {work.name, work.kernel, blocks, block_warps * kWarpSize, 0}, arguments);
}

}  // namespace warpdice::runtime::cuda
