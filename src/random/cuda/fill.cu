// Checks a fill's memory, and chooses its kernels.
#include "random/backends.hpp"
#include "random/catalogue.hpp"
#include "random/cuda/launch.cuh"
#include "random/keys.hpp"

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

__global__ void keys_kernel(const __grid_constant__ KeyJob job) {
  if (number_in_launch() < job.count) {
    derive_key(job, number_in_launch());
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
  check_memory(launcher, draws.device_seed, sizeof(std::uint64_t), "the seed");
  // A key's stream follows its seed, and each look at a pointer slows a small fill.
  if (draws.device_seed == nullptr || draws.device_stream != draws.device_seed + 1) {
    check_memory(launcher, draws.device_stream, sizeof(std::uint64_t), "the stream");
  }
}

template <class Arrays>
void check_keys(const Launcher& launcher, const Arrays& arrays) {
  check_memory(launcher, arrays.seeds, sizeof(std::uint64_t), "the array seeds");
  check_memory(launcher, arrays.streams, sizeof(std::uint64_t), "the array streams");
  check_memory(launcher, arrays.offsets, sizeof(std::uint64_t), "the array offsets");
}

}  // namespace

void fill(const Device& device, std::string_view operation, const ElementRequest& request) {
  const runtime::cuda::CurrentDevice current(device);
  const Launcher launcher{device, operation};
  check_draws(launcher, request.draws);
  for (const Operand& operand : request.operands) {
    check_memory(launcher, operand.array, size_of(operand.dtype), "a parameter array");
  }
  check_keys(launcher, request);
  with_sampler(request.sampler->number, [&](auto tag) { launch_elements(tag, launcher, request); });
}

void fill(const Device& device, std::string_view operation, const Request& request, const Places* scattered) {
  const runtime::cuda::CurrentDevice current(device);
  const Launcher launcher{device, operation, scattered};
  if (scattered != nullptr) {
    check_keys(launcher, *scattered);
  }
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

void derive_keys(const Device& device, const KeyJob& job) {
  const runtime::cuda::CurrentDevice current(device);
  const Launcher launcher{device, job.how == detail::Derivation::split ? "split" : "fold_in"};
  check_memory(launcher, job.out, sizeof *job.out, "the output");
  check_memory(launcher, job.keys, sizeof *job.keys, "the array keys");
  check_memory(launcher, job.numbers, size_of(job.numbers_dtype), "the array numbers");
  launcher.launch_each(keys_kernel, job.count, job);
}

bool is_capturing(const Device& device) { return runtime::cuda::is_capturing(device); }

}  // namespace warpdice::random::cuda
