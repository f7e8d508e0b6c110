#include <algorithm>

#include "cuda.hpp"
#include "runtime/cuda_launch.hpp"
#include "warpdice/error.hpp"

namespace warpdice::python::cuda {
namespace {

using io::Dtype;
using runtime::cuda::check;
using runtime::cuda::CurrentDevice;

template <class Target, class Source>
__device__ Target read_as(const void* source, std::int64_t place) {
  return static_cast<Target>(static_cast<const Source*>(source)[place]);
}

template <class Target>
__device__ Target read(const void* source, Dtype type, std::int64_t place) {
  switch (type) {
    case Dtype::f32:
      return read_as<Target, float>(source, place);
    case Dtype::f64:
      return read_as<Target, double>(source, place);
    case Dtype::i8:
      return read_as<Target, std::int8_t>(source, place);
    case Dtype::i16:
      return read_as<Target, std::int16_t>(source, place);
    case Dtype::i32:
      return read_as<Target, std::int32_t>(source, place);
    case Dtype::i64:
      return read_as<Target, std::int64_t>(source, place);
    case Dtype::u8:
      return read_as<Target, std::uint8_t>(source, place);
    case Dtype::u16:
      return read_as<Target, std::uint16_t>(source, place);
    case Dtype::u32:
      return read_as<Target, std::uint32_t>(source, place);
    case Dtype::u64:
      break;
  }
  return read_as<Target, std::uint64_t>(source, place);
}

__device__ std::int64_t source_place(const Gather& work, std::int64_t target_place) {
  std::int64_t place = 0;
  for (unsigned k = work.rank; k-- > 0;) {
    const Axis axis = work.axes[k];
    const std::int64_t index = (target_place % axis.size) - axis.lag;
    place += (index < 0 ? 0 : (index > axis.last ? axis.last : index)) * axis.stride;
    target_place /= axis.size;
  }
  return place;
}

template <class Target>
__global__ void gather_kernel(const __grid_constant__ Gather work) {
  const std::uint64_t threads = std::uint64_t{gridDim.x} * blockDim.x;
  for (std::uint64_t k = (std::uint64_t{blockIdx.x} * blockDim.x) + threadIdx.x; k < work.count; k += threads) {
    static_cast<Target*>(work.target)[k] =
        read<Target>(work.source, work.source_type, source_place(work, static_cast<std::int64_t>(k)));
  }
}

}  // namespace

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

void gather(const Device& device, const Gather& work) {
  constexpr std::uint64_t kMostWarps = std::uint64_t{1} << 20;
  const std::uint64_t warps = std::min(kMostWarps, (work.count / runtime::cuda::kWarpSize) + 1);
  const CurrentDevice current(device);
  runtime::cuda::launch(device, "gather",
                        work.target_type == Dtype::f32   ? gather_kernel<float>
                        : work.target_type == Dtype::f64 ? gather_kernel<double>
                                                         : gather_kernel<std::int64_t>,
                        warps, 256, work);
}

}  // namespace warpdice::python::cuda
