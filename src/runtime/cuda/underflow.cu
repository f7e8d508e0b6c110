#include <cfloat>
#include <vector>

#include "runtime/cuda/launch.hpp"
#include "runtime/cuda/underflow.hpp"
#include "warpdice/buffer.hpp"

namespace warpdice::runtime::cuda {
namespace {

struct Search {
  const double* values;
  std::uint64_t count;
  std::uint32_t* found;
};

__global__ void underflow_kernel(Search job) {
  const std::uint64_t element = std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (element < job.count && job.values[element] != 0 && fabs(job.values[element]) < FLT_MIN) {
    *job.found = 1;
  }
}

}  // namespace

bool underflows_f32(Span<const double> values) {
  const Device& device = values.device();
  const CurrentDevice current(device);
  Buffer<std::uint32_t> found(device, std::vector<std::uint32_t>{0});
  launch(device, "convert", underflow_kernel, values.size() / kWarpSize + 1, 256,
         Search{values.data(), values.size(), found.data()});
  return found.to_vector()[0] != 0;
}

}  // namespace warpdice::runtime::cuda
