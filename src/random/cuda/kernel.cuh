// The generic CUDA driver: one kernel fills from any source of values (sources.cuh).
//
// A warp takes a tile: a power of two of steps, each of 32 groups. Tiles are aligned to the index of the
// draw, not to the output, so the upper half of the Philox counter is the same throughout a tile.
#pragma once

#include <cstdint>

#include "random/request.hpp"
#include "runtime/cuda_launch.hpp"

namespace warpdice::random::cuda {

using runtime::cuda::kWarpSize;

/// Measured on an H100.
template <class Source>
struct Tuning {
  static constexpr unsigned kGroup = detail::kGroupSize<typename Source::Value>;

  /// Large blocks gather enough retries to fill their warps.
  static constexpr unsigned kThreads = Source::kRejects ? 256 : 128;
  /// Holds a kernel with retries to 64 registers, so that other blocks run while one waits at its barrier.
  static constexpr unsigned kResidentBlocks = Source::kRejects && !Source::kReadsArrays ? 4 : 1;
  /// Steps side by side, which share the loading of keys and coefficients.
  static constexpr unsigned kUnroll = Source::kReadsArrays ? 1 : 4;
  /// Long tiles repay a thread's set-up where arithmetic is the limit. A lane has 32 bits to mark retries.
  static constexpr unsigned kMostSteps = Source::kRejects ? 32 / kGroup : Source::kMemoryBound ? 4 : 32;
};

template <class Source>
struct Job {
  Draws<typename Source::Value> draws;
  Source source;
  /// A tile has 2^tile_bits values.
  unsigned tile_bits;
};

/// The place of a draw in the output. It wraps to a huge number for a draw before the first.
using Element = std::uint64_t;

__device__ __forceinline__ std::uint64_t with_low_half(std::uint64_t number, std::uint32_t low) {
  return (std::uint64_t{detail::high_half(number)} << 32) | low;
}

/// For a whole step inside the output, at an address that 16-byte stores can use.
template <class T>
__device__ __forceinline__ void store_aligned(T* step_out, unsigned lane, const detail::Group<T>& values) {
  uint4 bits;
  memcpy(&bits, &values, sizeof bits);
  reinterpret_cast<uint4*>(step_out)[lane] = bits;
}

/// For any step. The values go through shared memory, so that neighbouring lanes still store neighbours.
template <class T>
__device__ __forceinline__ void store_anywhere(const Draws<T>& draws, Element step_first, unsigned lane,
                                               const detail::Group<T>& values, T* warp_stage) {
  store_aligned(warp_stage, lane, values);
  __syncwarp();
#pragma unroll
  for (unsigned row = 0; row < detail::kGroupSize<T>; ++row) {
    const unsigned place = row * kWarpSize + lane;
    if (step_first + place < draws.count) {
      draws.out[step_first + place] = warp_stage[place];
    }
  }
  __syncwarp();
}

/// Writes a warp's tile, and returns a bit for each of this lane's values that is not yet settled.
template <class Source>
__device__ __forceinline__ std::uint32_t fill_tile(const Job<Source>& job, std::uint64_t tile, std::uint64_t offset) {
  using T = typename Source::Value;
  using Tune = Tuning<Source>;
  constexpr unsigned kStepSize = kWarpSize * Tune::kGroup;
  __shared__ __align__(16) T stage[Tune::kThreads * Tune::kGroup];

  const unsigned lane = threadIdx.x % kWarpSize;
  const unsigned tile_size = 1U << job.tile_bits;
  const std::uint64_t first_index = tile << job.tile_bits;
  const Element tile_first = first_index - offset;
  const bool starts_inside = tile_first < job.draws.count;
  if (!starts_inside && tile != offset >> job.tile_bits) {
    return 0;
  }
  const auto address = reinterpret_cast<std::uintptr_t>(job.draws.out) + tile_first * sizeof(T);
  const bool aligned = starts_inside && job.draws.count - tile_first >= tile_size && address % sizeof(uint4) == 0;

  const std::uint64_t first_group = first_index / Tune::kGroup;
  std::uint32_t unsettled = 0;
  const auto make = [&](unsigned step) {
    const std::uint64_t group = with_low_half(first_group, detail::low_half(first_group) + step * kWarpSize + lane);
    const auto made = job.source.make(job.draws, group, tile_first + step * kStepSize + lane * Tune::kGroup);
    if constexpr (Source::kRejects) {
      unsettled |= made.unsettled << (step * Tune::kGroup);
    }
    return made.values;
  };
  const unsigned steps = tile_size / kStepSize;
  if (aligned) {
#pragma unroll 1
    for (unsigned first_step = 0; first_step < steps; first_step += Tune::kUnroll) {
      T* const out = job.draws.out + tile_first + first_step * kStepSize;
#pragma unroll
      for (unsigned k = 0; k < Tune::kUnroll; ++k) {
        store_aligned(out + k * kStepSize, lane, make(first_step + k));
      }
    }
  } else {
#pragma unroll 1
    for (unsigned step = 0; step < steps; ++step) {
      store_anywhere(job.draws, tile_first + step * kStepSize, lane, make(step),
                     stage + threadIdx.x / kWarpSize * kStepSize);
    }
  }
  return unsettled;
}

/// Gathers the block's unsettled values into a queue, so that full warps work on them.
template <class Source>
__device__ __forceinline__ void settle_block(const Job<Source>& job, std::uint64_t first_index, std::uint64_t offset,
                                             std::uint32_t unsettled, unsigned& queued) {
  using Tune = Tuning<Source>;
  constexpr unsigned kMaskBits = 32;
  __shared__ std::uint16_t queue[Tune::kThreads * kMaskBits];

  if (unsettled != 0) {
    unsigned end = atomicAdd(&queued, static_cast<unsigned>(__popc(unsettled)));
    do {
      const auto bit = static_cast<unsigned>(31 - __clz(static_cast<int>(unsettled)));
      queue[end++] = static_cast<std::uint16_t>(threadIdx.x * kMaskBits + bit);
      unsettled ^= 1U << bit;
    } while (unsettled != 0);
  }
  // This also orders the first attempts' stores before those that replace them.
  __syncthreads();

  for (unsigned entry = threadIdx.x; entry < queued; entry += blockDim.x) {
    const unsigned thread = queue[entry] / kMaskBits;
    const unsigned bit = queue[entry] % kMaskBits;
    const unsigned group = bit / Tune::kGroup * kWarpSize + thread % kWarpSize;
    const unsigned place = (thread / kWarpSize << job.tile_bits) + group * Tune::kGroup + bit % Tune::kGroup;
    if (const Element element = first_index + place - offset; element < job.draws.count) {
      job.draws.out[element] = job.source.settle(job.draws, first_index + place, element);
    }
  }
}

template <class Source>
__global__ void __launch_bounds__(Tuning<Source>::kThreads, Tuning<Source>::kResidentBlocks)
    fill_kernel(const __grid_constant__ Job<Source> job) {
  __shared__ unsigned queued;
  if constexpr (Source::kRejects) {
    if (threadIdx.x == 0) {
      queued = 0;
    }
    __syncthreads();
  }
  const std::uint64_t offset = job.draws.device_offset != nullptr ? *job.draws.device_offset : job.draws.offset;
  const std::uint64_t first_tile = (offset >> job.tile_bits) + std::uint64_t{blockIdx.x} * (blockDim.x / kWarpSize);
  const std::uint32_t unsettled = fill_tile(job, first_tile + threadIdx.x / kWarpSize, offset);
  if constexpr (Source::kRejects) {
    settle_block(job, first_tile << job.tile_bits, offset, unsettled, queued);
  }
}

}  // namespace warpdice::random::cuda
