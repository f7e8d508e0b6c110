// Checks a fill's memory, and chooses its kernels.
#include "random/backends.hpp"
#include "random/catalogue.hpp"
#include "random/cuda/launch.cuh"

namespace warpdice::random::cuda {
namespace {

struct Advance {
  std::uint64_t* offset;
  std::uint64_t draws;
};

__global__ void advance_kernel(Advance job) {
  if (threadIdx.x == 0) {
    *job.offset += job.draws;
  }
}

void check_memory(const Launcher& launcher, const void* data, std::size_t alignment, std::string_view role) {
  if (data != nullptr) {
    runtime::cuda::check_usable(launcher.device, data, alignment, launcher.operation, role);
  }
}

template <class T>
void check_draws(const Launcher& launcher, const Draws<T>& draws) {
  check_memory(launcher, draws.out, width_of(draws), "the output");
  check_memory(launcher, draws.device_offset, sizeof(std::uint64_t), "the offset");
}

}  // namespace

void fill(const Device& device, std::string_view operation, const ElementRequest& request) {
  const runtime::cuda::CurrentDevice current(device);
  const Launcher launcher{device, operation};
  check_draws(launcher, request.draws);
  for (const Operand& operand : request.operands) {
    check_memory(launcher, operand.array, size_of(operand.dtype), "a parameter array");
  }
  for (const std::uint64_t* const keys : {request.seeds, request.streams, request.offsets}) {
    check_memory(launcher, keys, sizeof *keys, "an array of the index");
  }
  with_sampler(request.sampler->number, [&](auto tag) { launch_elements(tag, launcher, request); });
}

void fill(const Device& device, std::string_view operation, const Request& request) {
  const runtime::cuda::CurrentDevice current(device);
  const Launcher launcher{device, operation};
  std::visit(
      [&](const auto& one) {
        check_draws(launcher, one.draws);
        launcher(one);
      },
      request);
}

void advance(const Device& device, std::uint64_t* offset, std::uint64_t draws) {
  const runtime::cuda::CurrentDevice current(device);
  runtime::cuda::launch(device, "advance", advance_kernel, 1, kWarpSize, Advance{offset, draws});
}

bool is_capturing(const Device& device) { return runtime::cuda::is_capturing(device); }

}  // namespace warpdice::random::cuda
