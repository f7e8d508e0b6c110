// Chooses the tiles for runs.
#include <algorithm>

#include "random/cuda/runs.cuh"

namespace warpdice::random::cuda {

bool has_long_runs(const ElementRequest& request) {
  const runtime::Layout& layout = request.layout;
  // The strided driver takes only one key, and the plain one that takes several is slower.
  const std::uint64_t min_length = layout.rank == 1 ? 1 : has_key_arrays(request) ? 64 : 1024;
  return layout.stride[kOut][0] == 1 && layout.size[0] >= min_length && has_runs(places_of(request));
}

RunTiling tile_runs(const ElementRequest& request, Tiling tiling, unsigned max_threads) {
  const std::uint64_t length = request.layout.size[0];
  std::uint64_t tile = std::uint64_t{tiling.steps_for(request.draws.count)} * kWarpSize * tiling.group;
  // A partial tile is slower, and retries need several warps to share them.
  const std::uint64_t warps = std::min(tiling.threads(), max_threads) / kWarpSize;
  const std::uint64_t min_full_tiles = tiling.rejects ? 2 : 1;
  while (tile > tiling.unroll() * kWarpSize * tiling.group &&
         length / tile < (length % tile == 0 ? min_full_tiles : 4)) {
    tile /= 2;
  }
  // The extra tile is for a run that starts inside a group or a tile, which only the kernel may know.
  bool is_aligned =
      request.offsets == nullptr && request.draws.device_offset == nullptr && request.draws.offset % tile == 0;
  for (std::size_t axis = 1; axis < request.layout.rank; ++axis) {
    is_aligned = is_aligned && request.layout.stride[kIndex][axis] % tile == 0;
  }
  const std::uint64_t tiles = (length - 1) / tile + (is_aligned ? 1 : 2);
  // Where there are blocks to spare, two passes share the time that one takes to derive its keys. More gain nothing.
  constexpr std::uint64_t kManyBlocks = 8192;
  const unsigned passes = tiles >= kManyBlocks * warps ? 2 : 1;
  const std::uint64_t blocks = (tiles - 1) / (warps * passes) + 1;
  return {.tile_bits = static_cast<unsigned>(std::countr_zero(tile)),
          .warps = static_cast<unsigned>((tiles - 1) / (blocks * passes) + 1),
          .passes = passes,
          .blocks_in_run = static_cast<unsigned>(blocks),
          .blocks = blocks * (request.draws.count / length)};
}

}  // namespace warpdice::random::cuda
