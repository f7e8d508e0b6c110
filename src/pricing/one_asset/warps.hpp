// The CUDA back end, with a warp for each solve.
#pragma once

#include <cstdint>

#include "pricing/one_asset/problem.hpp"
#include "warpdice/device.hpp"

namespace warpdice::pricing::one_asset {

/// What every GPU gives a block of shared memory, in numbers.
inline constexpr uint32_t kSharedRoom = (48 << 10) / sizeof(double);

struct WarpSolve {
  uint32_t problem, first_segment, level;
};

/// Its pointers are to the GPU's memory.
struct Warps {
  const Problem* problems;
  const Segment* segments;
  const WarpSolve* solves;
  Solution* solutions;
  /// Null if the room fits in shared memory.
  double* room;
  /// The numbers of room for each solve.
  uint32_t room_size;
  uint32_t count;
};

/// Does not wait for the GPU.
void launch(const Device& device, const Warps& warps);

}  // namespace warpdice::pricing::one_asset
