// The first generations of a small soup, in a fixed box that stays in the cache or in a GPU's shared memory.
//
// Most soups die or repeat in there. The CPU and a GPU stop each at the same generation, with the same cells.
#pragma once

#include <cstdint>
#include <type_traits>

#include "life/kernel/rules.hpp"
#include "life/tally.hpp"

namespace warpdice::life {

/// A row is one word. A run ends when a cell reaches a face, so until then the box is as good as open space.
inline constexpr unsigned kArenaSide = 32;
inline constexpr std::uint32_t kArenaFaces = 0x80000001;
inline constexpr std::int64_t kMaxArenaSoupSide = 28;
inline constexpr unsigned kMaxArenaGenerations = 512;
/// A run remembers so many hashes, and so finds periods up to this.
inline constexpr unsigned kArenaHistory = 32;
inline constexpr unsigned kMaxPlanes = 9;

enum class ArenaEnding : std::uint8_t {
  extinct,
  /// A hash came back. That is only a hint, which the separation into objects then proves.
  repeats,
  /// It has reached a face, or the limit of generations.
  goes_on,
};

struct ArenaRun {
  ArenaEnding ending;
  unsigned generations;
};

/// The hash of the arena is the sum of (word ^ word >> 16) times the weights of its row and its layer and plane.
WARPDICE_FUNCTION constexpr std::uint32_t arena_weight(unsigned number) {
  const std::uint32_t mixed = (number + 1) * 0x9E3779B1U;
  return ((mixed ^ (mixed >> 15)) * 0x85EBCA6BU) | 1U;
}

WARPDICE_FUNCTION constexpr std::uint32_t layer_weight(unsigned plane, unsigned z) {
  return arena_weight((plane + 1) * kArenaSide + z);
}

/// The sums of a row's layer, from its words and those of the rows beside it.
template <class Neighbours, class W, class ShiftUp, class ShiftDown>
WARPDICE_FUNCTION auto arena_layer(const W& south, const W& own, const W& north, const ShiftUp& up,
                                   const ShiftDown& down) {
  if constexpr (std::is_same_v<Neighbours, Moore>) {
    // Adding along y first leaves two words to shift, and one sum in place of three.
    auto three = count_of(south, own, north);
    auto nine = sum(Count<W, 3>{{up(three.bit[0]), up(three.bit[1])}}, three,
                    Count<W, 3>{{down(three.bit[0]), down(three.bit[1])}});
    return layer_of(own, nine, nine, nine);
  } else {
    return Neighbours::layer(Row<W>{up(south), south, down(south)}, Row<W>{up(own), own, down(own)},
                             Row<W>{up(north), north, down(north)});
  }
}

/// A cell of the arena, in a form that sorts as a Pattern's cells do.
WARPDICE_FUNCTION std::uint32_t arena_cell(unsigned x, unsigned y, unsigned z, unsigned state) {
  return (((z * kArenaSide + y) * kArenaSide + x) << 8) | state;
}

/// Calls put(arena_cell(...)) for each cell of a row. word_of(plane) gives the row's words.
template <class WordOf, class Put>
WARPDICE_FUNCTION void list_arena_row(unsigned y, unsigned z, unsigned planes, const WordOf& word_of, const Put& put) {
  std::uint32_t occupied = 0;
  for (unsigned plane = 0; plane < planes; ++plane) {
    occupied |= word_of(plane);
  }
  for (; occupied != 0; occupied &= occupied - 1) {
    const unsigned x = low_bit(occupied);
    unsigned age = 0;
    for (unsigned plane = 1; plane < planes; ++plane) {
      age |= ((word_of(plane) >> x) & 1U) << (plane - 1);
    }
    put(arena_cell(x, y, z, age + 1));
  }
}

/// The CPU's arena. Layer z and row y have the indices z + 1 and y + 1, and the rest is padding for SIMD loads.
struct Arena {
  static constexpr unsigned kPitch = 64;

  alignas(64) std::uint32_t words[kMaxPlanes][kArenaSide + 2][kPitch];
  /// A bit for each row and each layer that may have cells.
  std::uint32_t rows, layers;
};

}  // namespace warpdice::life
