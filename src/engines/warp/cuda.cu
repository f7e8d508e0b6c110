// Jumps and fills of warp generators, with the engine's tables as arguments so that any engine runs.
#include <cstdint>

#include "engines/warp/backends.hpp"
#include "runtime/cuda/launch.hpp"
#include "warpdice/kernel/detail/warp_lanes.cuh"

namespace warpdice::engines::cuda {
namespace {

template <class Work>
struct Job {
  detail::WiringTables tables;
  unsigned left;
  WarpOutput output;
  Work work;
};

/// Threads past the last generator still take part in the shuffles, from a state of all ones.
template <class Lanes>
__device__ __forceinline__ Lanes loaded(const detail::WiringTables& tables, const std::uint32_t* states, bool exists) {
  Lanes lanes;
  lanes.wire(tables);
  if (exists && states != nullptr) {
    lanes.load(states + Lanes::own_generator() * Lanes::kStateWords);
  } else {
    for (unsigned part = 0; part < Lanes::kParts; ++part) {
      lanes.x[part] = lanes.y[part] = ~0U;
    }
  }
  return lanes;
}

template <class Lanes>
__global__ void jump_kernel(const __grid_constant__ Job<Jump> job) {
  const bool exists = Lanes::own_generator() < job.work.generators;
  Lanes lanes = loaded<Lanes>(job.tables, job.work.from, exists);
  Lanes sum{};
#pragma unroll 1
  for (unsigned word = 0; word < Lanes::kStateWords; ++word) {
    const auto terms = static_cast<std::uint32_t>(job.work.polynomial[word / 2] >> (word % 2 * 32));
#pragma unroll 8
    for (unsigned bit = 0; bit < 32; ++bit) {
      const std::uint32_t mask = 0U - ((terms >> bit) & 1U);
      for (unsigned part = 0; part < Lanes::kParts; ++part) {
        sum.x[part] ^= lanes.x[part] & mask;
        sum.y[part] ^= lanes.y[part] & mask;
      }
      std::uint32_t unused[Lanes::kParts];
      lanes.step(job.left, WarpOutput::state, unused);
    }
  }
  if (exists) {
    sum.store(job.work.to + Lanes::own_generator() * Lanes::kStateWords);
  }
}

template <class Lanes>
__global__ void fill_kernel(const __grid_constant__ Job<Fill> job) {
  constexpr unsigned kLanes = Lanes::kThreads * Lanes::kParts;
  const bool exists = Lanes::own_generator() < job.work.generators;
  Lanes lanes = loaded<Lanes>(job.tables, job.work.states, exists);
  const std::uint64_t first = Lanes::own_generator() * job.work.steps * kLanes;
#pragma unroll 4
  for (std::uint64_t step = 0; step < job.work.steps; ++step) {
    std::uint32_t words[Lanes::kParts];
    lanes.step(job.left, job.output, words);
    for (unsigned part = 0; part < Lanes::kParts && exists; ++part) {
      job.work.out[first + step * kLanes + Lanes::lane_of(part)] = words[part];
    }
  }
  if (exists) {
    lanes.store(job.work.states + Lanes::own_generator() * Lanes::kStateWords);
  }
}

template <class Lanes>
auto kernel_for(const Jump& /*jump*/) {
  return jump_kernel<Lanes>;
}

template <class Lanes>
auto kernel_for(const Fill& /*fill*/) {
  return fill_kernel<Lanes>;
}

template <class Work>
void launch(const Device& device, std::string_view name, const WarpParameters& engine, const Work& work) {
  constexpr unsigned kBlockThreads = 128;
  const auto launch_as = [&]<class Lanes>(Lanes) {
    const std::uint64_t warps = (work.generators * Lanes::kThreads + detail::kWarpThreads - 1) / detail::kWarpThreads;
    runtime::cuda::launch(device, name, kernel_for<Lanes>(work), warps, kBlockThreads,
                          Job<Work>{detail::WiringTables(engine), engine.left, engine.output, work});
  };
  switch (engine.lanes) {
    case 8:
      return launch_as(detail::WarpLanes<8, false>{});
    case 16:
      return launch_as(detail::WarpLanes<16, false>{});
    case 64:
      return launch_as(detail::WarpLanes<64, false>{});
    default:
      return engine.buffered ? launch_as(detail::WarpLanes<32, true>{}) : launch_as(detail::WarpLanes<32, false>{});
  }
}

}  // namespace

void run(const Device& device, const WarpParameters& engine, const Jump& jump) {
  const runtime::cuda::CurrentDevice current(device);
  launch(device, "warp jump", engine, jump);
}

void run(const Device& device, const WarpParameters& engine, const Fill& fill) {
  const runtime::cuda::CurrentDevice current(device);
  runtime::cuda::check_usable(device, fill.out, alignof(std::uint32_t), "fill", "the output");
  launch(device, "warp fill", engine, fill);
}

}  // namespace warpdice::engines::cuda
