// The CUDA driver for one set of parameters, where consecutive draws go to consecutive elements. It fills from any
// source of values (sources.cuh).
//
// A warp takes a tile: a power of two of steps, each of 32 groups. Tiles are placed so that the upper half of the
// Philox counter is the same throughout one.
#pragma once

#include <bit>
#include <cstdint>

#include "random/cuda/launch.cuh"
#include "random/tiling.hpp"

namespace warpdice::random::cuda {

template <class Source>
struct Tuning {
  static constexpr Tiling kTiling{Source::kGroup, Source::kRejects, Source::kCost};
  static constexpr unsigned kThreads = kTiling.threads();
  static constexpr unsigned kResidentBlocks = kTiling.resident_blocks();
  static constexpr unsigned kUnroll = kTiling.unroll();
};

/// What a thread needs to fill tiles of one run. Its members are views of the kernel's arguments or of shared memory.
template <class Source, class Keys = typename Source::Keys>
struct Run {
  const Source& source;
  const Keys& keys;
  const Draws<typename Source::Out>& draws;
  /// The index of the first draw.
  std::uint64_t offset;
  /// A tile has 2^tile_bits values.
  unsigned tile_bits;
};

/// The place of a draw in the output. It wraps to a huge number for a draw before the first.
using Place = std::uint64_t;

__device__ __forceinline__ std::uint64_t with_low_half(std::uint64_t number, std::uint32_t low) {
  return (std::uint64_t{detail::high_half(number)} << 32) | low;
}

/// For a group inside the output, at an address that is aligned for it.
template <class T, unsigned Group>
__device__ __forceinline__ void store_aligned(const Draws<T>& draws, Place first,
                                              const detail::FixedArray<T, Group>& values) {
  store_together(draws.out + first, values);
}

__device__ __forceinline__ void store_aligned(const Draws<void>& draws, Place first,
                                              const detail::FixedArray<std::uint64_t, 4>& values) {
  with_width(draws.width, [&]<class T>(T) {
    const auto& v = values.item;
    store_together(static_cast<T*>(draws.out) + first,
                   detail::FixedArray<T, 4>{
                       {static_cast<T>(v[0]), static_cast<T>(v[1]), static_cast<T>(v[2]), static_cast<T>(v[3])}});
  });
}

/// For any step. The values go through shared memory, so that neighbouring lanes still store neighbours.
template <class Out, class T, unsigned Group>
__device__ __forceinline__ void store_anywhere(const Draws<Out>& draws, Place step_first, unsigned lane,
                                               const detail::FixedArray<T, Group>& values, T* warp_stage) {
  struct alignas(sizeof values < 16 ? sizeof values : 16) Staged {
    detail::FixedArray<T, Group> values;
  };
  reinterpret_cast<Staged*>(warp_stage)[lane] = {values};
  __syncwarp();
#pragma unroll
  for (unsigned row = 0; row < Group; ++row) {
    const unsigned place = row * kWarpSize + lane;
    if (step_first + place < draws.count) {
      store_one(draws, step_first + place, warp_stage[place]);
    }
  }
  __syncwarp();
}

/// Writes a warp's tile, and returns a bit for each of this lane's values that is not yet settled.
template <class Source, class Keys>
__device__ __forceinline__ std::uint32_t fill_tile(const Run<Source, Keys>& job, std::uint64_t first_index) {
  using Tune = Tuning<Source>;
  constexpr unsigned kStepSize = kWarpSize * Source::kGroup;
  __shared__ __align__(16) typename Source::Value stage[Tune::kThreads * Source::kGroup];

  const unsigned lane = threadIdx.x % kWarpSize;
  const unsigned tile_size = 1U << job.tile_bits;
  const Place tile_first = first_index - job.offset;
  const bool starts_inside = tile_first < job.draws.count;
  if (!starts_inside && job.offset - first_index >= tile_size) {
    return 0;
  }
  const std::size_t width = width_of(job.draws);
  const auto address = reinterpret_cast<std::uintptr_t>(job.draws.out) + tile_first * width;
  const bool aligned =
      starts_inside && job.draws.count - tile_first >= tile_size && (address & (Source::kGroup * width - 1) & 15U) == 0;

  const std::uint64_t first_group = first_index / Source::kGroup;
  std::uint32_t unsettled = 0;
  const auto place_of = [&](unsigned step) {
    return tile_first + lane * Source::kGroup + std::uint64_t{step} * kStepSize;
  };
  const auto make = [&](unsigned step) {
    const std::uint64_t group = with_low_half(first_group, detail::low_half(first_group) + step * kWarpSize + lane);
    const auto made = job.source.make(job.keys, group);
    if constexpr (Source::kRejects) {
      unsettled |= made.unsettled << (step * Source::kGroup);
    }
    return made.values;
  };
  // The last tile of a short run must not cost as much as a whole one.
  const std::uint64_t left = job.draws.count - tile_first;
  const unsigned steps =
      starts_inside && left < tile_size ? static_cast<unsigned>(left - 1) / kStepSize + 1 : tile_size / kStepSize;
  if (Tune::kUnroll > 1 && aligned) {
#pragma unroll 1
    for (unsigned first_step = 0; first_step < steps; first_step += Tune::kUnroll) {
#pragma unroll
      for (unsigned k = 0; k < Tune::kUnroll; ++k) {
        store_aligned(job.draws, place_of(first_step) + k * kStepSize, make(first_step + k));
      }
    }
    return unsettled;
  }
#pragma unroll 1
  for (unsigned step = 0; step < steps; ++step) {
    const auto values = make(step);
    if (aligned) {
      store_aligned(job.draws, place_of(step), values);
    } else {
      store_anywhere(job.draws, tile_first + step * kStepSize, lane, values,
                     stage + threadIdx.x / kWarpSize * kStepSize);
    }
  }
  return unsettled;
}

/// Gathers the block's unsettled values into a queue, so that full warps work on them. `queued` starts as 0.
/// retry(thread, bit, attempt) makes an attempt at the value that this bit of that thread's mask stands for, and
/// returns whether it is settled.
template <unsigned Threads, std::uint32_t FirstRetry, class Retry>
__device__ __forceinline__ void settle_block(std::uint32_t unsettled, unsigned& queued, const Retry& retry) {
  constexpr unsigned kMaskBits = 32;
  __shared__ std::uint16_t queue[Threads * kMaskBits];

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

  // One attempt a turn: a lane whose value is settled goes on to its next, and does not wait for the others'.
  std::uint32_t attempt = FirstRetry;
  for (unsigned entry = threadIdx.x; entry < queued;) {
    __builtin_assume(attempt != 0 || FirstRetry == 0);
    const bool settled = retry(queue[entry] / kMaskBits, queue[entry] % kMaskBits, attempt);
    entry += settled ? blockDim.x : 0;
    attempt = settled ? FirstRetry : attempt + 1;
  }
}

/// Comes before the block's first barrier.
template <class Source>
__device__ __forceinline__ void prepare_block(const Source& source, unsigned& queued) {
  if constexpr (Source::kRejects) {
    if (threadIdx.x == 0) {
      queued = 0;
    }
    if constexpr (requires { source.share_tables(); }) {
      source.share_tables();
    }
  }
}

/// The block's warps take the tiles from this draw on.
template <class Source, class Keys>
__device__ __forceinline__ void fill_block(const Run<Source, Keys>& run, std::uint64_t first_index, unsigned& queued) {
  [[maybe_unused]] const std::uint32_t unsettled =
      fill_tile(run, first_index + (threadIdx.x / kWarpSize << run.tile_bits));
  if constexpr (Source::kRejects) {
    settle_block<Tuning<Source>::kThreads, Source::kFirstRetry>(
        unsettled, queued, [&](unsigned thread, unsigned bit, std::uint32_t attempt) {
          const unsigned group = bit / Source::kGroup * kWarpSize + thread % kWarpSize;
          const std::uint64_t index =
              first_index + (thread / kWarpSize << run.tile_bits) + group * Source::kGroup + bit % Source::kGroup;
          bool settled = index - run.offset >= run.draws.count;
          if (!settled) {
            const auto retried = run.keys.retry(run.source.setup, index, attempt);
            settled = retried.accepted;
            if (settled) {
              store_one(run.draws, index - run.offset, static_cast<typename Source::Value>(retried.value));
            }
          }
          return settled;
        });
  }
}

template <class Source>
struct Job {
  Draws<typename Source::Out> draws;
  typename Source::Keys keys;
  Source source;
  unsigned tile_bits;
};

template <class Source>
__global__ void __launch_bounds__(Tuning<Source>::kThreads, Tuning<Source>::kResidentBlocks)
    fill_kernel(const __grid_constant__ Job<Source> job) {
  __shared__ unsigned queued;
  if constexpr (Source::kRejects) {
    prepare_block(job.source, queued);
    __syncthreads();
  }
  const std::uint64_t offset = offset_of(job.draws);
  const std::uint64_t first_tile = (offset >> job.tile_bits) + std::uint64_t{blockIdx.x} * (blockDim.x / kWarpSize);
  fill_block(Run<Source>{job.source, job.keys, job.draws, offset, job.tile_bits}, first_tile << job.tile_bits, queued);
}

/// For one run, whose seed and stream the host knows.
template <class Source>
void launch_fill(const Launcher& launcher, const Draws<typename Source::Out>& draws, const Source& source) {
  const unsigned steps = Tuning<Source>::kTiling.steps_for(draws.count);
  Job<Source> job{draws, {}, source, static_cast<unsigned>(std::countr_zero(steps * kWarpSize * Source::kGroup))};
  job.keys.derive(draws.seed, draws.stream, 0, 1);
  // Enough for any offset, since one that lives on the device is not known here.
  const std::uint64_t tiles = ((draws.count - 1) >> job.tile_bits) + 2;
  launcher.launch(fill_kernel<Source>, tiles, Tuning<Source>::kThreads, job);
}

}  // namespace warpdice::random::cuda
