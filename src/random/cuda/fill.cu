// Picks the source and the tile size of a fill, and launches it.
#include <bit>
#include <cstdint>
#include <string>

#include "random/backends.hpp"
#include "random/cuda/kernel.cuh"
#include "random/cuda/sources.cuh"
#include "random/parameters.hpp"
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

/// The longest tiles that still give a large card several rounds of warps.
template <class Source>
unsigned tile_bits_for(std::uint64_t count) {
  using Tune = Tuning<Source>;
  constexpr std::uint64_t kEnoughWarps = 16384;
  constexpr unsigned kStepSize = kWarpSize * Tune::kGroup;
  unsigned steps = Tune::kMostSteps;
  while (steps > Tune::kUnroll && count / (std::uint64_t{steps} * kStepSize) < kEnoughWarps) {
    steps /= 2;
  }
  return static_cast<unsigned>(std::countr_zero(steps * kStepSize));
}

template <class T>
void check_memory(const Device& device, std::string_view operation, std::string_view role, const T* data) {
  if (data != nullptr) {
    runtime::cuda::check_usable(device, data, alignof(T), operation, role);
  }
}

template <class Source>
void launch_fill(const Device& device, std::string_view operation, const Draws<typename Source::Value>& draws,
                 const Source& source) {
  check_memory(device, operation, "the output", draws.out);
  if (draws.device_offset == nullptr && runtime::cuda::is_capturing(device)) {
    throw InvalidArgument(std::string(operation) +
                          ": a graph would replay the same values from a Generator; capture a DeviceGenerator's fill");
  }
  const unsigned tile_bits = tile_bits_for<Source>(draws.count);
  // Enough for any offset, since one that lives on the device is not known here.
  const std::uint64_t tiles = ((draws.count - 1) >> tile_bits) + 2;
  runtime::cuda::launch(device, operation, fill_kernel<Source>, tiles, Tuning<Source>::kThreads,
                        Job<Source>{draws, source, tile_bits});
  if (draws.device_offset != nullptr) {
    runtime::cuda::launch(device, "advance", advance_kernel, 1, kWarpSize, Advance{draws.device_offset, draws.count});
  }
}

template <class Sampler, class Real>
void fill_with_scalars(const Device& device, const Request<Real>& request) {
  const auto setup = Sampler::template setup<detail::ScalarFormulas<Real>>(parameters_of(request.operands, 0));
  launch_fill(device, name_of(request.kind), request.draws,
              ScalarSource<Sampler, Real>{EarlyKeys<Sampler, Real>(request.draws.seed), setup});
}

template <class Sampler, class Real>
void fill_with_arrays(const Device& device, const Request<Real>& request) {
  const std::string_view operation = name_of(request.kind);
  check_memory(device, operation, "a parameter array", request.operands.first.array);
  check_memory(device, operation, "a parameter array", request.operands.second.array);
  launch_fill(device, operation, request.draws,
              ArraySource<Sampler, Real>{EarlyKeys<Sampler, Real>(request.draws.seed), request.operands,
                                         runtime::cuda::fault_slot(device)});
}

}  // namespace

void fill(const Device& device, const Draws<std::uint32_t>& draws) {
  const runtime::cuda::CurrentDevice current(device);
  launch_fill(device, "bits", draws, WordSource{});
}

template <class Real>
void fill(const Device& device, const Request<Real>& request) {
  const runtime::cuda::CurrentDevice current(device);
  with_best_sampler(
      request, [&]<class Sampler>(Sampler) { fill_with_scalars<Sampler>(device, request); },
      [&]<class Sampler>(Sampler) { fill_with_arrays<Sampler>(device, request); });
}

template void fill(const Device&, const Request<float>&);
template void fill(const Device&, const Request<double>&);

}  // namespace warpdice::random::cuda
