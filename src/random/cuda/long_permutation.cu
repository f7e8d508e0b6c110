// Insertion into a permutation that is larger than the cache, where a visit to a random place would cost a read and a
// write of main memory.
//
// Elements are inserted in batches, and the row is cut into windows. Each tile of a batch is sorted by the window of
// the places that its elements take. The first meetings then happen window by window, so the row passes through the
// cache once. Nearly every second meeting is at the element's own place, so those happen tile by tile.
#include <algorithm>

#include "random/cuda/long_rows.cuh"
#include "random/cuda/permutation.cuh"

namespace warpdice::random::cuda {
namespace {

constexpr unsigned kWindows = 256;
constexpr unsigned kTileThreads = 512;
constexpr unsigned kThreadElements = kShuffleTile / kTileThreads;

/// A run is the part of a sorted tile that belongs to one window.
constexpr unsigned kRunThreads = 8;
constexpr unsigned kBlockRuns = 32;

struct InsertionBatch {
  ShuffleJob shuffle;
  std::uint64_t row;
  std::uint32_t first, tiles;
  /// A place's window is the upper half of its product with this.
  std::uint32_t window_scale;
  /// How much of the row each block of meet_in_windows() fetches into the cache.
  std::uint32_t block_bytes;
  /// For each sorted element: the place that it takes, and later what it met there.
  std::uint32_t* entries;
  /// For each sorted element: its number in the tile.
  std::uint16_t* numbers;
  /// Where the runs start in their tiles, in a row for each window and one for the end.
  std::uint16_t* starts;
};

__device__ __noinline__ std::uint32_t place_after_rejection(detail::DrawPlace at) {
  return static_cast<std::uint32_t>(
      detail::draw<detail::IntegersSampler, double>({0, at.index}, at.seed, at.stream, at.index));
}

/// A thread has groups of four elements, which share their Philox blocks.
__device__ __forceinline__ unsigned number_in_tile(unsigned k) {
  return (k / 4 * kTileThreads + threadIdx.x) * 4 + k % 4;
}

__device__ __forceinline__ void draw_places(const InsertionBatch& batch, std::uint32_t (&places)[kThreadElements]) {
  using Sampler = detail::IntegersSampler;
  const detail::DrawPlace at = batch.shuffle.draw_of(batch.row, 0);
  const auto keys = detail::attempt_keys<Sampler, double>(at.seed, 0);
#pragma unroll
  for (unsigned k = 0; k < kThreadElements; k += 4) {
    const std::uint32_t first = batch.first + blockIdx.x * kShuffleTile + number_in_tile(k);
    const auto noise = detail::group_noise<Sampler, double>(keys, at.stream, first / 4);
#pragma unroll
    for (unsigned slot = 0; slot < 4; ++slot) {
      const detail::Pick pick = detail::integers_attempt({0, first + slot}, noise.item[slot].word[0]);
      places[k + slot] = pick.accepted ? static_cast<std::uint32_t>(pick.value)
                                       : place_after_rejection({at.seed, at.stream, first + slot});
    }
  }
}

/// One warp turns the counts into their exclusive prefix sums.
__device__ __forceinline__ void sum_counts(unsigned (&counts)[kWindows + 1]) {
  unsigned total = 0;
  for (unsigned window = threadIdx.x; window < kWindows; window += kWarpSize) {
    unsigned sum = counts[window];
    for (unsigned distance = 1; distance < kWarpSize; distance *= 2) {
      const unsigned before = __shfl_up_sync(~0U, sum, distance);
      sum += threadIdx.x >= distance ? before : 0;
    }
    counts[window] = total + sum - counts[window];
    total += __shfl_sync(~0U, sum, kWarpSize - 1);
  }
  if (threadIdx.x == 0) {
    counts[kWindows] = total;
  }
}

/// Writes value_of(k) to position ranks[k] of the block's tile, with coalesced stores.
template <class T, class Values>
__device__ __forceinline__ void store_sorted(T* tiles, uint4* stage, const unsigned (&ranks)[kThreadElements],
                                             const Values& value_of) {
#pragma unroll
  for (unsigned k = 0; k < kThreadElements; ++k) {
    reinterpret_cast<T*>(stage)[ranks[k]] = static_cast<T>(value_of(k));
  }
  __syncthreads();
  for (unsigned quad = threadIdx.x; quad < kShuffleTile * sizeof(T) / sizeof(uint4); quad += kTileThreads) {
    reinterpret_cast<uint4*>(tiles + blockIdx.x * kShuffleTile)[quad] = stage[quad];
  }
  __syncthreads();
}

__global__ void __launch_bounds__(kTileThreads, 2) sort_tiles(const __grid_constant__ InsertionBatch batch) {
  __shared__ unsigned starts[kWindows + 1];
  __shared__ uint4 stage[kShuffleTile / 4];
  if (threadIdx.x < kWindows) {
    starts[threadIdx.x] = 0;
  }
  std::uint32_t places[kThreadElements];
  draw_places(batch, places);
  __syncthreads();
  unsigned ranks[kThreadElements];
#pragma unroll
  for (unsigned k = 0; k < kThreadElements; ++k) {
    ranks[k] = atomicAdd(&starts[__umulhi(places[k], batch.window_scale)], 1);
  }
  __syncthreads();
  if (threadIdx.x < kWarpSize) {
    sum_counts(starts);
  }
  __syncthreads();
  if (threadIdx.x <= kWindows) {
    batch.starts[threadIdx.x * batch.tiles + blockIdx.x] = static_cast<std::uint16_t>(starts[threadIdx.x]);
  }
#pragma unroll
  for (unsigned k = 0; k < kThreadElements; ++k) {
    ranks[k] += starts[__umulhi(places[k], batch.window_scale)];
  }
  store_sorted(batch.entries, stage, ranks, [&](unsigned k) { return places[k]; });
  store_sorted(batch.numbers, stage, ranks, [](unsigned k) { return number_in_tile(k); });
}

/// Fetches a block's share of the row into the cache, since main memory is faster in order than at random.
__device__ __forceinline__ void prefetch_share(const InsertionBatch& batch, unsigned block) {
  constexpr unsigned kLineBytes = 128;
  const std::uint64_t used =
      std::uint64_t{batch.first + batch.tiles * kShuffleTile} * batch.shuffle.request.draws.width;
  const std::uint64_t first = std::uint64_t{block} * batch.block_bytes;
  const std::uint64_t end = min(first + batch.block_bytes, used);
  for (std::uint64_t byte = first + threadIdx.x * kLineBytes; byte < end; byte += blockDim.x * kLineBytes) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(batch.shuffle.start_of(batch.row) + byte)));
  }
}

__global__ void __launch_bounds__(kBlockRuns* kRunThreads)
    meet_in_windows(const __grid_constant__ InsertionBatch batch) {
  // Nearly every run fits one turn, whose accesses are all in flight together.
  constexpr unsigned kInTurn = 6;
  const unsigned window_blocks = gridDim.x / kWindows;
  // Half a window ahead, the row arrives just before it is needed.
  prefetch_share(batch, blockIdx.x + window_blocks / 2);
  const unsigned tile = blockIdx.x % window_blocks * kBlockRuns + threadIdx.x / kRunThreads;
  if (tile >= batch.tiles) {
    return;
  }
  const std::uint16_t* const start = batch.starts + blockIdx.x / window_blocks * batch.tiles + tile;
  const unsigned tile_first = tile * kShuffleTile;
  const unsigned end = tile_first + start[batch.tiles];
  char* const row = batch.shuffle.start_of(batch.row);
  for (unsigned first = tile_first + *start + threadIdx.x % kRunThreads; first < end; first += kInTurn * kRunThreads) {
    std::uint32_t entries[kInTurn];
    std::uint32_t numbers[kInTurn];
    const auto for_turn = [&](const auto& step) {
#pragma unroll
      for (unsigned k = 0; k < kInTurn; ++k) {
        if (first + k * kRunThreads < end) {
          step(k, first + k * kRunThreads);
        }
      }
    };
    for_turn([&](unsigned k, unsigned at) {
      entries[k] = batch.entries[at];
      numbers[k] = batch.numbers[at];
    });
    for_turn([&](unsigned k, unsigned) {
      entries[k] = offer(row, batch.shuffle.request.draws.width, entries[k], batch.first + tile_first + numbers[k]);
    });
    for_turn([&](unsigned k, unsigned at) { batch.entries[at] = entries[k]; });
  }
}

__global__ void __launch_bounds__(kTileThreads, 2) finish_tiles(const __grid_constant__ InsertionBatch batch) {
  __shared__ std::uint32_t met[kShuffleTile];
  const unsigned tile_first = blockIdx.x * kShuffleTile;
#pragma unroll
  for (unsigned k = 0; k < kThreadElements; ++k) {
    const unsigned at = tile_first + k * kTileThreads + threadIdx.x;
    met[batch.numbers[at]] = batch.entries[at];
  }
  __syncthreads();
  std::uint32_t places[kThreadElements];
  std::uint32_t elements[kThreadElements];
#pragma unroll
  for (unsigned k = 0; k < kThreadElements; ++k) {
    const unsigned number = k * kTileThreads + threadIdx.x;
    places[k] = max(met[number], batch.first + tile_first + number);
    elements[k] = min(met[number], batch.first + tile_first + number);
  }
  char* const row = batch.shuffle.start_of(batch.row);
  for (std::uint32_t moving = 1; moving != 0;) {
    std::uint32_t held[kThreadElements];
#pragma unroll
    for (unsigned k = 0; k < kThreadElements; ++k) {
      held[k] = elements[k] != 0 ? offer(row, batch.shuffle.request.draws.width, places[k], elements[k]) : 0;
    }
    moving = 0;
#pragma unroll
    for (unsigned k = 0; k < kThreadElements; ++k) {
      places[k] = max(held[k], elements[k]);
      elements[k] = min(held[k], elements[k]);
      moving |= elements[k];
    }
  }
}

}  // namespace

void insert_sorted(const Launcher& launcher, const ShuffleJob& job, std::uint64_t row, std::uint32_t first,
                   std::uint32_t end) {
  // Smaller batches pass over the row more often. In larger ones more elements meet each other, at random places.
  constexpr std::uint32_t kRowToBatch = 4;
  const std::size_t max_tiles = end / kShuffleTile / kRowToBatch + 1;
  const std::size_t max_elements = max_tiles * kShuffleTile;
  const runtime::cuda::Scratch entries(launcher.device, max_elements * sizeof(std::uint32_t));
  const runtime::cuda::Scratch numbers(launcher.device, max_elements * sizeof(std::uint16_t));
  const runtime::cuda::Scratch starts(launcher.device, max_tiles * (kWindows + 1) * sizeof(std::uint16_t));
  while (first < end) {
    // A small remainder would not repay a pass of its own.
    const std::uint32_t usual = first / kShuffleTile / kRowToBatch;
    const std::uint32_t left = (end - first) / kShuffleTile;
    const std::uint32_t tiles = left <= std::min<std::size_t>(usual + usual / 2, max_tiles) ? left : usual;
    const std::uint32_t batch_end = first + tiles * kShuffleTile;
    const auto window_scale = static_cast<std::uint32_t>((std::uint64_t{kWindows} << 32) / batch_end);
    const std::uint64_t window_blocks = pieces_in(tiles, kBlockRuns);
    const std::uint64_t window_bytes = (std::uint64_t{job.request.draws.width} << 32) / window_scale;
    const InsertionBatch batch{job,
                               row,
                               first,
                               tiles,
                               window_scale,
                               static_cast<std::uint32_t>(window_bytes / window_blocks),
                               static_cast<std::uint32_t*>(entries.data()),
                               static_cast<std::uint16_t*>(numbers.data()),
                               static_cast<std::uint16_t*>(starts.data())};
    launch_grid(launcher, sort_tiles, tiles, kTileThreads, batch);
    launch_grid(launcher, meet_in_windows, kWindows * window_blocks, kBlockRuns * kRunThreads, batch);
    launch_grid(launcher, finish_tiles, tiles, kTileThreads, batch);
    first = batch_end;
  }
}

}  // namespace warpdice::random::cuda
