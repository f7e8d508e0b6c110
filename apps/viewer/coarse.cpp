#include "coarse.hpp"

#include <algorithm>
#include <vector>

#include "runtime/cpu/parallel.hpp"

namespace warpdice::viewer {
namespace {

/// Merges each pair of bits into one, and packs the results into the lower half of the word.
std::uint32_t halved_row(std::uint32_t bits) {
  bits = (bits | bits >> 1) & 0x55555555;
  bits = (bits | bits >> 1) & 0x33333333;
  bits = (bits | bits >> 2) & 0x0F0F0F0F;
  bits = (bits | bits >> 4) & 0x00FF00FF;
  return (bits | bits >> 8) & 0xFFFF;
}

void add_to_octant(const life::Brick& fine, unsigned planes, const life::Brick& coarse) {
  constexpr unsigned kHalf = life::kBrickSide / 2;
  const life::BrickPlace place = life::place_of(fine.key);
  for (unsigned plane = 0; plane < planes; ++plane) {
    for (unsigned z = 0; z < kHalf; ++z) {
      for (unsigned y = 0; y < kHalf; ++y) {
        const std::uint32_t any = fine.word(plane, 2 * z, 2 * y) | fine.word(plane, 2 * z, 2 * y + 1) |
                                  fine.word(plane, 2 * z + 1, 2 * y) | fine.word(plane, 2 * z + 1, 2 * y + 1);
        coarse.word(plane, place.z % 2 * kHalf + z, place.y % 2 * kHalf + y) |=
            halved_row(any) << (place.x % 2 * life::kBrickWidth / 2);
      }
    }
  }
}

}  // namespace

life::Bricks halved(const life::CellView& cells, const Device& cpu) {
  std::vector<std::pair<life::Key, std::uint64_t>> by_parent(cells.bricks);
  for (std::uint64_t k = 0; k < cells.bricks; ++k) {
    const auto [x, y, z] = life::place_of(cells.keys[k]);
    by_parent[k] = {life::key_of({x / 2, y / 2, z / 2}), k};
  }
  std::ranges::sort(by_parent);
  std::vector<std::size_t> starts;
  for (std::size_t k = 0; k < by_parent.size(); ++k) {
    if (k == 0 || by_parent[k].first != by_parent[k - 1].first) {
      starts.push_back(k);
    }
  }
  life::Bricks parents(cpu, starts.size(), cells.planes);
  starts.push_back(by_parent.size());
  runtime::in_parallel(cpu.threads(), parents.keys.size(), [&](std::size_t number) {
    parents.keys.data()[number] = by_parent[starts[number]].first;
    const life::Brick parent = parents.view().brick(number);
    std::fill_n(parent.words, cells.planes * life::kBrickWords, 0);
    for (std::size_t k = starts[number]; k < starts[number + 1]; ++k) {
      add_to_octant(cells.brick(by_parent[k].second), cells.planes, parent);
    }
  });
  return parents;
}

}  // namespace warpdice::viewer
