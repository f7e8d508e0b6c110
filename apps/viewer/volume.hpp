// Cells in the form that rays go through: blocks of 4 x 4 x 4 voxels, under a pyramid of their densities.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "warpdice/buffer.hpp"
#include "warpdice/life/pattern.hpp"

namespace warpdice::viewer {

inline constexpr unsigned kBlockSide = 4;
inline constexpr unsigned kDensityLevels = 5;

struct Volume {
  /// The cell at which the first voxel starts.
  life::Point corner;
  /// A voxel has 2^coarseness cells a side, and is set if any of them is. It is 0 unless the pattern is very wide.
  unsigned coarseness = 0;
  /// Along each axis, a multiple of what the pyramid's top spans.
  life::Point blocks;
  unsigned planes = 1;
  /// By plane, z, y and x, with bit x + 4 y + 16 z for a voxel. Plane 0 says which are set. The others have the bits of
  /// state - 1.
  Buffer<std::uint64_t> words;
  /// Level k has the share of set voxels in each 2^k blocks a side, from 0 to 255. It is 0 only if there are none.
  std::array<std::vector<std::uint8_t>, kDensityLevels> density;

  [[nodiscard]] std::size_t bytes() const;
};

/// `bounds` must contain all cells of the pattern.
Volume volume_of(const life::Pattern& pattern, const life::Box& bounds, const Device& cpu);

}  // namespace warpdice::viewer
