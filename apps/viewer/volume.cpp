#include "volume.hpp"

#include <algorithm>
#include <functional>
#include <optional>

#include "coarse.hpp"
#include "life/geometry.hpp"
#include "runtime/cpu/parallel.hpp"

namespace warpdice::viewer {
namespace {

using life::Point;

constexpr std::int64_t kTopSide = kBlockSide << (kDensityLevels - 1);
constexpr std::size_t kBlocksAcross = life::kBrickWidth / kBlockSide;

/// A box of voxels, counted from -kReach as bricks are.
struct Extent {
  Point first, size;
};

Extent extent_of(const life::Box& bounds, unsigned coarseness) {
  const auto voxel = [&](std::int64_t cell) { return (cell + life::kReach) >> coarseness; };
  const Point first = each_axis(bounds.low, {life::kBrickWidth, life::kBrickSide, life::kBrickSide},
                                [&](std::int64_t low, std::int64_t side) { return voxel(low) / side * side; });
  return {first, each_axis(first, bounds.high, [&](std::int64_t start, std::int64_t high) {
            return ((voxel(high) - start) / kTopSide + 1) * kTopSide;
          })};
}

/// A screen has no pixels for more, and these keep a frame within 256 MiB.
bool is_drawable(Point size, unsigned planes) {
  return life::max_of(size) <= 4096 && life::volume_of(size) * std::max(planes, 2U) <= 0x1p31;
}

std::size_t count_of(Point size) { return static_cast<std::size_t>(size.x * size.y * size.z); }

/// Turns 16 rows of 32 cells into 8 blocks: two transposes of 8 x 8 nibbles, side by side.
std::array<std::uint64_t, kBlocksAcross> blocks_of(const life::Brick& brick, unsigned plane, unsigned z, unsigned y) {
  std::array<std::uint64_t, kBlocksAcross> blocks{};
  for (unsigned k = 0; k < kBlocksAcross; ++k) {
    blocks[k] = brick.word(plane, z + k / 4, y + k % 4) | std::uint64_t{brick.word(plane, z + 2 + k / 4, y + k % 4)}
                                                              << 32;
  }
  const auto swap_corners = [&](unsigned distance, std::uint64_t mask) {
#pragma GCC unroll 4
    for (unsigned pair = 0; pair < kBlocksAcross / 2; ++pair) {
      const unsigned k = pair / distance * 2 * distance + pair % distance;
      const std::uint64_t difference = ((blocks[k] >> 4 * distance) ^ blocks[k + distance]) & mask;
      blocks[k + distance] ^= difference;
      blocks[k] ^= difference << 4 * distance;
    }
  };
  swap_corners(4, 0x0000FFFF0000FFFF);
  swap_corners(2, 0x00FF00FF00FF00FF);
  swap_corners(1, 0x0F0F0F0F0F0F0F0F);
  return blocks;
}

/// std::popcount would be a function call here, since the baseline instruction set lacks it.
std::uint8_t density_of(std::uint64_t block) {
  block -= (block >> 1) & 0x5555555555555555;
  block = (block & 0x3333333333333333) + ((block >> 2) & 0x3333333333333333);
  const std::uint64_t count = (((block + (block >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101) >> 56;
  return static_cast<std::uint8_t>(4 * count - count / 64);
}

void place_brick(const life::Brick& brick, Point first_voxel, Volume& volume) {
  const std::size_t plane_size = count_of(volume.blocks);
  const Point at = each_axis(life::corner_of(life::place_of(brick.key)) + life::cube(life::kReach) - first_voxel,
                             life::cube(kBlockSide), std::divides{});
  for (unsigned z = 0; z < life::kBrickSide; z += kBlockSide) {
    for (unsigned y = 0; y < life::kBrickSide; y += kBlockSide) {
      const auto first = static_cast<std::size_t>(
          ((at.z + z / kBlockSide) * volume.blocks.y + at.y + y / kBlockSide) * volume.blocks.x + at.x);
      const auto living = blocks_of(brick, 0, z, y);
      auto set = living;
      for (unsigned plane = 1; plane < volume.planes; ++plane) {
        const auto ages = blocks_of(brick, plane, z, y);
        for (std::size_t k = 0; k < kBlocksAcross; ++k) {
          // A coarse voxel may have both kinds of cell.
          volume.words.data()[plane * plane_size + first + k] = ages[k] & ~living[k];
          set[k] |= ages[k];
        }
      }
      std::ranges::copy(set, volume.words.data() + first);
      std::ranges::transform(set, volume.density[0].data() + first, density_of);
    }
  }
}

/// `size` is that of the result. Means are rounded up, so that a single voxel is never lost.
std::vector<std::uint8_t> halved_density(const std::vector<std::uint8_t>& fine, Point size, int threads) {
  std::vector<std::uint8_t> coarse(count_of(size));
  const auto width = static_cast<std::size_t>(size.x);
  const auto rows = static_cast<std::size_t>(size.y);
  runtime::in_parallel(threads, static_cast<std::size_t>(size.z), [&](std::size_t z) {
    for (std::size_t y = 0; y < rows; ++y) {
      const std::uint8_t* const near = fine.data() + (4 * z * rows + 2 * y) * 2 * width;
      const std::uint8_t* const far = near + 4 * rows * width;
      const auto pair = [&](std::size_t k) { return near[k] + near[k + 1] + far[k] + far[k + 1]; };
      std::uint8_t* const out = coarse.data() + (z * rows + y) * width;
      for (std::size_t x = 0; x < width; ++x) {
        out[x] = static_cast<std::uint8_t>((pair(2 * x) + pair(2 * x + 2 * width) + 7) / 8);
      }
    }
  });
  return coarse;
}

}  // namespace

std::size_t Volume::bytes() const { return words.size() * sizeof(std::uint64_t) + density[0].size() * 8 / 7; }

Volume volume_of(const life::Pattern& pattern, const life::Box& bounds, const Device& cpu) {
  life::CellView cells = bricks_of(pattern).view();
  std::optional<life::Bricks> coarse;
  unsigned coarseness = 0;
  for (; !is_drawable(extent_of(bounds, coarseness).size, cells.planes); ++coarseness) {
    coarse = halved(cells, cpu);
    cells = coarse->view();
  }
  const auto [first, size] = extent_of(bounds, coarseness);
  // A small pattern is not worth waking threads.
  const int threads = life::volume_of(size) < 0x1p22 ? 1 : cpu.threads();
  const Point blocks = each_axis(size, life::cube(kBlockSide), std::divides{});
  Volume volume{.corner = each_axis(first, life::cube(std::int64_t{1} << coarseness), std::multiplies{}) -
                          life::cube(life::kReach),
                .coarseness = coarseness,
                .blocks = blocks,
                .planes = cells.planes,
                .words = {cpu, count_of(blocks) * cells.planes},
                .density = {std::vector<std::uint8_t>(count_of(blocks))}};
  const auto layer = static_cast<std::size_t>(blocks.x * blocks.y);
  runtime::in_parallel(threads, volume.words.size() / layer,
                       [&](std::size_t z) { std::fill_n(volume.words.data() + z * layer, layer, 0); });
  constexpr std::uint64_t kInTurn = 64;
  runtime::in_parallel(threads, (cells.bricks + kInTurn - 1) / kInTurn, [&, first = first](std::uint64_t turn) {
    for (std::uint64_t k = turn * kInTurn; k < std::min(cells.bricks, (turn + 1) * kInTurn); ++k) {
      place_brick(cells.brick(k), first, volume);
    }
  });
  for (unsigned level = 1; level < kDensityLevels; ++level) {
    volume.density[level] =
        halved_density(volume.density[level - 1], each_axis(blocks, life::cube(1 << level), std::divides{}), threads);
  }
  return volume;
}

}  // namespace warpdice::viewer
