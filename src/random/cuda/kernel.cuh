// The CUDA driver for one set of parameters, where consecutive draws go to consecutive elements. It fills from any
// source of values (sources.cuh).
//
// A warp takes a tile: a power of two of steps, each of 32 groups. Tiles are placed so that the upper half of the
// Philox counter is the same throughout one.
#pragma once

#include <bit>
#include <cstdint>

#include "random/cuda/launch.cuh"
#include "random/cuda/retries.cuh"
#include "random/tiling.hpp"

namespace warpdice::random::cuda {

template <class Source>
struct Tuning {
  static constexpr Tiling kTiling{Source::kGroup, Source::kRejects, Source::kCost};
  static constexpr unsigned kThreads = kTiling.threads();
  static constexpr unsigned kResidentBlocks = kTiling.resident_blocks();
  static constexpr unsigned kUnroll = kTiling.unroll();
};

/// Whether a source's tiles have a loop of their own for an output that is not aligned. Only the cheapest are slowed
/// down much by store_anywhere.
template <class Source>
inline constexpr bool kShifts = !Source::kRejects && Tuning<Source>::kUnroll > 1 &&
                                std::is_same_v<typename Source::Out, typename Source::Value> &&
                                sizeof(typename Source::Value) * Source::kGroup == 16;

/// Whether a source decides its attempts by estimates.cuh.
template <class Source>
concept Estimating = requires(Source source) { source.estimator; };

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

/// Writes a whole tile that starts `lead` values past a multiple of 16 bytes. Each lane takes that many values from
/// the lane before it, so that its store is aligned. make(step) gives the lane's group.
template <unsigned Unroll, class T, class Make>
__device__ __forceinline__ void fill_shifted(T* tile, unsigned lead, unsigned steps, const Make& make) {
  using Values = decltype(make(0));
  constexpr unsigned kGroup = sizeof(Values) / sizeof(T);
  const unsigned lane = threadIdx.x % kWarpSize;
  T* to = tile + lane * kGroup - lead;
  // The first lane gets the last lane's values a step early.
  Values carried{};
#pragma unroll 1
  for (unsigned first_step = 0; first_step < steps; first_step += Unroll, to += Unroll * kWarpSize * kGroup) {
    Values made[Unroll];
#pragma unroll
    for (unsigned k = 0; k < Unroll; ++k) {
      made[k] = make(first_step + k);
    }
#pragma unroll
    for (unsigned known_lead = 1; known_lead < kGroup; ++known_lead) {
      if (kGroup > 2 && lead != known_lead) {
        continue;
      }
#pragma unroll
      for (unsigned k = 0; k < Unroll; ++k) {
        Values shifted;
#pragma unroll
        for (unsigned slot = 0; slot < kGroup; ++slot) {
          shifted.item[slot] = made[k].item[(slot + kGroup - known_lead) % kGroup];
          if (slot < known_lead) {
            const T passed = __shfl_sync(~0U, shifted.item[slot], (lane - 1) % kWarpSize);
            shifted.item[slot] = lane == 0 ? carried.item[slot] : passed;
            carried.item[slot] = passed;
          } else if (k == 0 && first_step + lane == 0) {
            to[slot] = shifted.item[slot];
          }
        }
        if (k > 0 || first_step + lane > 0) {
          store_together(to + k * kWarpSize * kGroup, shifted);
        }
      }
    }
  }
#pragma unroll
  for (unsigned slot = 0; slot + 1 < kGroup; ++slot) {
    if (lane == 0 && slot < lead) {
      to[slot] = carried.item[slot];
    }
  }
}

/// Writes a warp's tile, and marks those of this lane's values that are not yet settled.
template <class Source, class Keys>
__device__ __forceinline__ Marks fill_tile(const Run<Source, Keys>& job, std::uint64_t first_index) {
  using Tune = Tuning<Source>;
  constexpr unsigned kStepSize = kWarpSize * Source::kGroup;
  __shared__ __align__(16) typename Source::Value stage[Tune::kThreads * Source::kGroup];

  const unsigned lane = threadIdx.x % kWarpSize;
  const unsigned tile_size = 1U << job.tile_bits;
  const Place tile_first = first_index - job.offset;
  const bool starts_inside = tile_first < job.draws.count;
  if (!starts_inside && job.offset - first_index >= tile_size) {
    return {};
  }
  const std::size_t width = width_of(job.draws);
  const auto address = reinterpret_cast<std::uintptr_t>(job.draws.out) + tile_first * width;
  const bool aligned =
      starts_inside && job.draws.count - tile_first >= tile_size && (address & (Source::kGroup * width - 1) & 15U) == 0;

  const std::uint64_t first_group = first_index / Source::kGroup;
  Marks marks;
  const auto place_of = [&](unsigned step) {
    return tile_first + lane * Source::kGroup + std::uint64_t{step} * kStepSize;
  };
  const auto make = [&](unsigned step, Marks& own_marks, unsigned first_bit) {
    const std::uint64_t group = with_low_half(first_group, detail::low_half(first_group) + step * kWarpSize + lane);
    const auto made = job.source.make(job.keys, group);
    if constexpr (Source::kRejects) {
      own_marks.add(made, first_bit);
    }
    return made.values;
  };
  // The last tile of a short run must not cost as much as a whole one.
  const std::uint64_t left = job.draws.count - tile_first;
  const unsigned steps =
      starts_inside && left < tile_size ? static_cast<unsigned>(left - 1) / kStepSize + 1 : tile_size / kStepSize;
  if (Tune::kUnroll > 1 && aligned && steps >= Tune::kUnroll) {
#pragma unroll 1
    for (unsigned first_step = 0; first_step < steps; first_step += Tune::kUnroll) {
      Marks together;
#pragma unroll
      for (unsigned k = 0; k < Tune::kUnroll; ++k) {
        store_aligned(job.draws, place_of(first_step) + k * kStepSize,
                      make(first_step + k, together, k * Source::kGroup));
      }
      marks.add(together, first_step * Source::kGroup);
    }
    return marks;
  }
  if constexpr (kShifts<Source>) {
    if (starts_inside && left >= tile_size && steps >= Tune::kUnroll) {
      fill_shifted<Tune::kUnroll>(job.draws.out + tile_first, static_cast<unsigned>(address % 16 / width), steps,
                                  [&](unsigned step) { return make(step, marks, 0); });
      return marks;
    }
  }
#pragma unroll 1
  for (unsigned step = 0; step < steps; ++step) {
    const auto values = make(step, marks, step * Source::kGroup);
    if (aligned) {
      store_aligned(job.draws, place_of(step), values);
    } else {
      store_anywhere(job.draws, tile_first + step * kStepSize, lane, values,
                     stage + threadIdx.x / kWarpSize * kStepSize);
    }
  }
  return marks;
}

/// Comes before the block's first barrier.
template <class Source>
__device__ __forceinline__ void prepare_block(const Source& source, QueueCounts& queued) {
  if constexpr (Source::kRejects) {
    queued.clear();
    if constexpr (requires { source.share_tables(); }) {
      source.share_tables();
    }
  }
}

/// The block's warps take the tiles from this draw on.
template <class Source, class Keys>
__device__ __forceinline__ void fill_block(const Run<Source, Keys>& run, std::uint64_t first_index,
                                           QueueCounts& queued) {
  // The shuffle tells the compiler that the lanes stay together. That pays where an unrolled loop is short of
  // registers, and for the many shuffles of fill_shifted in f32.
  constexpr bool kSaysUniform = Source::kRejects ? Tuning<Source>::kUnroll > 1 : kShifts<Source> && Source::kGroup > 2;
  const unsigned warp = kSaysUniform ? __shfl_sync(~0U, threadIdx.x / kWarpSize, 0) : threadIdx.x / kWarpSize;
  [[maybe_unused]] const Marks marks = fill_tile(run, first_index + (warp << run.tile_bits));
  if constexpr (Source::kRejects) {
    const auto retry_by = [&](const auto& attempt_at) {
      return [&](unsigned thread, unsigned bit, std::uint32_t attempt) {
        const unsigned group = bit / Source::kGroup * kWarpSize + thread % kWarpSize;
        const std::uint64_t index =
            first_index + ((thread / kWarpSize << run.tile_bits) + group * Source::kGroup + bit % Source::kGroup);
        if (index - run.offset >= run.draws.count) {
          return Outcome::settled;
        }
        const auto retried = attempt_at(index, attempt);
        const Outcome outcome = outcome_of(retried);
        if (outcome == Outcome::settled) {
          store_one(run.draws, index - run.offset, static_cast<typename Source::Value>(retried.value));
        }
        return outcome;
      };
    };
    const auto exactly = [&](std::uint64_t index, std::uint32_t attempt) {
      return run.keys.retry(run.source.setup, index, attempt);
    };
    constexpr unsigned kCapacity = Tuning<Source>::kThreads * kMaskBits;
    if constexpr (Estimating<Source>) {
      const auto roughly = [&](std::uint64_t index, std::uint32_t attempt) {
        return run.source.estimate(run.keys.early_keys(attempt), run.keys.stream, index);
      };
      settle_in_rounds<kCapacity, Source::kRounds>(marks, queued, retry_by(roughly), retry_by(exactly));
    } else {
      settle_block<kCapacity, Source::kFirstRetry>(marks, queued, retry_by(exactly));
    }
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
  __shared__ QueueCounts queued;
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
  // A small fill takes as long as one thread does.
  constexpr std::uint64_t kMaxSmallFill = 1U << 18;
  const unsigned steps = draws.count <= kMaxSmallFill ? 1 : Tuning<Source>::kTiling.steps_for(draws.count);
  Job<Source> job{draws, {}, source, static_cast<unsigned>(std::countr_zero(steps * kWarpSize * Source::kGroup))};
  job.keys.derive(draws.seed, draws.stream, 0, 1);
  // Enough for any offset, since one that lives on the device is not known here.
  const std::uint64_t tiles = ((draws.count - 1) >> job.tile_bits) + 2;
  launcher.launch(fill_kernel<Source>, tiles, Tuning<Source>::kThreads, job);
}

}  // namespace warpdice::random::cuda
