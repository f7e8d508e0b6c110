// Cells as bricks of 32 x 16 x 16, which is how all algorithms show and swap them.
#pragma once

#include <cstdint>

#include "life/kernel/rules.hpp"
#include "warpdice/buffer.hpp"
#include "warpdice/life/pattern.hpp"

namespace warpdice::life {

inline constexpr unsigned kBrickWidth = 32;
inline constexpr unsigned kBrickSide = 16;
/// In each plane.
inline constexpr unsigned kBrickWords = kBrickSide * kBrickSide;

/// Counted in bricks from -kReach.
struct BrickPlace {
  std::uint32_t x, y, z;
};

/// Keys are in the order of z, y and x.
using Key = std::uint64_t;
inline constexpr Key kNoBrick = ~Key{0};
inline constexpr unsigned kKeyYShift = 20;
inline constexpr unsigned kKeyZShift = 41;
inline constexpr Key kEndOfKeys = Key{1} << 62;

WARPDICE_FUNCTION Key key_of(BrickPlace place) {
  return (Key{place.z} << kKeyZShift) | (Key{place.y} << kKeyYShift) | place.x;
}

WARPDICE_FUNCTION BrickPlace place_of(Key key) {
  return {static_cast<std::uint32_t>(key % (Key{1} << kKeyYShift)),
          static_cast<std::uint32_t>(key % (Key{1} << kKeyZShift) >> kKeyYShift),
          static_cast<std::uint32_t>(key >> kKeyZShift)};
}

WARPDICE_FUNCTION BrickPlace brick_with(Point point) {
  return {static_cast<std::uint32_t>(point.x + kReach) / kBrickWidth,
          static_cast<std::uint32_t>(point.y + kReach) / kBrickSide,
          static_cast<std::uint32_t>(point.z + kReach) / kBrickSide};
}

WARPDICE_FUNCTION Point corner_of(BrickPlace place) {
  return {std::int64_t{place.x} * kBrickWidth - kReach, std::int64_t{place.y} * kBrickSide - kReach,
          std::int64_t{place.z} * kBrickSide - kReach};
}

/// One brick, wherever its words lie. At the edge of a grid it may have fewer rows and layers.
struct Brick {
  Key key;
  std::uint32_t* words;
  std::uint64_t row_step, layer_step, plane_step;
  unsigned rows, layers;

  [[nodiscard]] WARPDICE_FUNCTION std::uint32_t& word(unsigned plane, unsigned z, unsigned y) const {
    return words[plane * plane_step + z * layer_step + y * row_step];
  }
};

/// Cells on some device: a list of bricks, or a dense grid as kernel/slab.hpp has it.
struct CellView {
  std::uint32_t* words = nullptr;
  std::uint64_t bricks = 0;
  unsigned planes = 1;
  /// Null for a grid.
  const Key* keys = nullptr;

  BrickPlace origin{};
  /// A grid's bricks along x and y.
  std::uint32_t across = 0, up = 0;
  std::uint32_t pitch = 0, rows = 0, layers = 0;

  [[nodiscard]] WARPDICE_FUNCTION Brick brick(std::uint64_t number) const {
    if (keys != nullptr) {
      return {keys[number], words + number * planes * kBrickWords, 1, kBrickSide, kBrickWords, kBrickSide, kBrickSide};
    }
    const auto small = static_cast<std::uint32_t>(number);
    return grid_brick({origin.x + small % across, origin.y + small / across % up, origin.z + small / across / up});
  }

  [[nodiscard]] WARPDICE_FUNCTION Brick grid_brick(BrickPlace place) const {
    const std::uint32_t y = (place.y - origin.y) * kBrickSide;
    const std::uint32_t z = (place.z - origin.z) * kBrickSide;
    const std::uint64_t plane_size = std::uint64_t{pitch} * rows;
    return {key_of(place),
            words + z * plane_size * planes + std::uint64_t{y} * pitch + (place.x - origin.x),
            pitch,
            plane_size * planes,
            plane_size,
            rows - y < kBrickSide ? rows - y : kBrickSide,
            layers - z < kBrickSide ? layers - z : kBrickSide};
  }
};

/// A brick's words are in the order of plane, z and y. A Pattern's are in the order of their keys, and none is empty.
struct Bricks {
  unsigned planes;
  Buffer<Key> keys;
  Buffer<std::uint32_t> words;

  Bricks(const Device& device, std::size_t count, unsigned plane_count)
      : planes(plane_count), keys(device, count), words(device, count * plane_count * kBrickWords) {}

  /// Jobs that only read take the same view.
  [[nodiscard]] CellView view() const {
    return {.words = const_cast<std::uint32_t*>(words.data()),
            .bricks = keys.size(),
            .planes = planes,
            .keys = keys.data()};
  }
};

/// The state of bit x of a brick's row.
WARPDICE_FUNCTION unsigned state_in(const Brick& brick, unsigned planes, unsigned z, unsigned y, unsigned x) {
  unsigned age = 0;
  for (unsigned plane = 1; plane < planes; ++plane) {
    age |= ((brick.word(plane, z, y) >> x) & 1U) << (plane - 1);
  }
  return age != 0 ? age + 1 : (brick.word(0, z, y) >> x) & 1U;
}

/// A bit for each plane that a cell in this state is set in.
WARPDICE_FUNCTION unsigned planes_of_state(unsigned state) { return state < 2 ? state : (state - 1) << 1; }

}  // namespace warpdice::life
