// A copy between strided arrays of any types, with a thread for each element.
#include "runtime/arrays/strided.hpp"
#include "runtime/cuda/launch.hpp"

namespace warpdice::runtime::cuda {
namespace {

struct Job {
  Conversion conversion;
  const void* from;
  void* to;
};

__global__ void convert_kernel(const __grid_constant__ Job job) {
  const std::uint64_t element = std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (element < job.conversion.count) {
    const Offsets at = locate(&job.conversion.layout, 0, element);
    convert_element(&job.conversion, job.from, at.of[1], job.to, at.of[0]);
  }
}

}  // namespace

void convert(const Device& device, const Conversion& conversion, const void* from, void* to) {
  const CurrentDevice current(device);
  launch(device, "convert", convert_kernel, (conversion.count + kWarpSize - 1) / kWarpSize, 256,
         Job{conversion, from, to});
}

}  // namespace warpdice::runtime::cuda
