// What comes before and after the kernel of every fill.
#include <string>

#include "random/backends.hpp"
#include "random/cuda/launch.cuh"
#include "warpdice/error.hpp"

namespace warpdice::random::cuda {
namespace {

struct Advance {
  std::uint64_t* offset;
  std::uint64_t draws;
};

__global__ void advance_kernel(Advance advance) {
  if (threadIdx.x == 0) {
    *advance.offset += advance.draws;
  }
}

}  // namespace

void fill(const Device& device, std::string_view operation, const Request& request) {
  const runtime::cuda::CurrentDevice current(device);
  const bool is_random =
      !std::holds_alternative<SobolRequest<float>>(request) && !std::holds_alternative<SobolRequest<double>>(request);
  const auto fill_one = [&](const auto& one) {
    const auto& draws = one.draws;
    runtime::cuda::check_usable(device, draws.out, width_of(draws), operation, "the output");
    if (is_random && draws.device_offset == nullptr && runtime::cuda::is_capturing(device)) {
      throw InvalidArgument(
          std::string(operation) +
          ": a graph would replay the same values from a Generator; capture a DeviceGenerator's fill");
    }
    Launcher{device, operation}(one);
    return Advance{draws.device_offset, draws.count};
  };
  if (const Advance advance = std::visit(fill_one, request); advance.offset != nullptr) {
    runtime::cuda::launch(device, "advance", advance_kernel, 1, kWarpSize, advance);
  }
}

}  // namespace warpdice::random::cuda
