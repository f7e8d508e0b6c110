// The driver of kernel.cuh for keys in device memory and for several runs, as in a shard or a batch of keys. A block
// takes a part of one run, and its first warp finds that run's place and derives its keys.
#pragma once

#include "random/cuda/kernel.cuh"
#include "random/cuda/keys.cuh"

namespace warpdice::random::cuda {

struct RunTiling {
  unsigned tile_bits, warps;
  /// The tiles that each warp fills, one after another.
  unsigned passes;
  unsigned blocks_in_run;
  std::uint64_t blocks;
};

RunTiling tile_runs(const ElementRequest& request, Tiling tiling, unsigned max_threads);

/// Whether this driver can serve a request without parameter arrays, and would waste less than the others.
bool has_long_runs(const ElementRequest& request);

template <class Source>
struct RunsJob {
  Draws<typename Source::Out> draws;
  Source source;
  Places places;
  RunTiling tiling;
};

struct RunStart {
  std::uint64_t out, offset;
  /// That of the block's first tile.
  std::uint64_t first_index;
};

template <class Source>
__global__ void __launch_bounds__(Tuning<Source>::kThreads, Tuning<Source>::kResidentBlocks)
    runs_kernel(const __grid_constant__ RunsJob<Source> job) {
  __shared__ QueueCounts queued;
  __shared__ typename Source::Keys keys;
  __shared__ RunStart start;
  const RunTiling& tiling = job.tiling;
  const std::uint64_t length = job.places.layout.size[0];
  if (threadIdx.x < kWarpSize) {
    const unsigned run = blockIdx.x / tiling.blocks_in_run;
    const runtime::Offsets at = runtime::locate(&job.places.layout, 1, run);
    const detail::DrawPlace place = place_at(job.draws, job.places, at);
    keys.derive(place.seed, place.stream, threadIdx.x, kWarpSize);
    // Tiles start with the run, unless the counter's upper half changes within it.
    const bool changes = detail::high_half((place.index ^ (place.index + length - 1)) / Source::kGroup) != 0;
    const std::uint64_t unit = changes ? std::uint64_t{1} << tiling.tile_bits : Source::kGroup;
    const std::uint64_t tile = std::uint64_t{blockIdx.x - run * tiling.blocks_in_run} * tiling.passes * tiling.warps;
    if (threadIdx.x == 0) {
      start = {at.of[kOut], place.index, (place.index & ~(unit - 1)) + (tile << tiling.tile_bits)};
    }
  }
  prepare_block(job.source, queued);
  __syncthreads();
  Draws<typename Source::Out> draws = job.draws;
  char* const out = reinterpret_cast<char*>(draws.out) + static_cast<std::int64_t>(start.out * width_of(draws));
  draws.out = reinterpret_cast<typename Source::Out*>(out);
  draws.count = length;
  using Keys = typename Source::Keys;
  const std::conditional_t<Source::kRejects, UniformKeys<Keys>, const Keys&> own_keys(keys);
  const Run<Source, std::remove_cvref_t<decltype(own_keys)>> run{job.source, own_keys, draws, start.offset,
                                                                 tiling.tile_bits};
#pragma unroll 1
  for (unsigned pass = 0; pass < tiling.passes; ++pass) {
    if (Source::kRejects && pass > 0) {
      __syncthreads();
      queued.clear();
      __syncthreads();
    }
    fill_block(run, start.first_index + (std::uint64_t{pass} * tiling.warps << tiling.tile_bits), queued);
  }
}

template <class Source>
void launch_runs(const Launcher& launcher, const ElementRequest& request, const Source& source) {
  const auto* const kernel = reinterpret_cast<const void*>(runs_kernel<Source>);
  const RunTiling tiling = tile_runs(request, Tuning<Source>::kTiling,
                                     runtime::cuda::most_threads(launcher.device, launcher.operation, kernel));
  RunsJob<Source> job{typed<typename Source::Out>(request.draws), source, places_of(request), tiling};
  void* argument = &job;
  runtime::cuda::launch_blocks(launcher.device,
                               {launcher.operation, kernel, tiling.blocks, tiling.warps * kWarpSize, 0}, &argument);
}

}  // namespace warpdice::random::cuda
