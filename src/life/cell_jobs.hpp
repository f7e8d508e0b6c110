// Work on any view of cells, written once for the CPU and a GPU.
//
// A job is called for each of its items, in parallel. `own` is the thread's tally, and `shared` is that of all threads.
#pragma once

#include "life/hash.hpp"
#include "life/steppers/bricks.hpp"
#include "life/tally.hpp"

namespace warpdice::life {

/// Which columns, rows and layers of a brick have something, a bit for each.
struct Shadow {
  std::uint32_t x = 0, y = 0, z = 0;

  WARPDICE_FUNCTION void add(std::uint32_t word, unsigned layer, unsigned row) {
    x |= word;
    y |= (word != 0 ? 1U : 0U) << row;
    z |= (word != 0 ? 1U : 0U) << layer;
  }
};

WARPDICE_FUNCTION std::uint32_t occupied_in(const Brick& brick, unsigned planes, unsigned z, unsigned y) {
  std::uint32_t any = 0;
  for (unsigned plane = 0; plane < planes; ++plane) {
    any |= brick.word(plane, z, y);
  }
  return any;
}

WARPDICE_FUNCTION bool is_empty(const Brick& brick, unsigned planes) {
  std::uint32_t any = 0;
  for (unsigned plane = 0; plane < planes; ++plane) {
    for (unsigned z = 0; z < brick.layers && any == 0; ++z) {
      for (unsigned y = 0; y < brick.rows; ++y) {
        any |= brick.word(plane, z, y);
      }
    }
  }
  return any == 0;
}

/// An item is a brick. The sums are the living, the occupied, and the two halves of the hashes. `maxima` has the
/// highest coordinates, and then the complements of the lowest.
struct Summarize {
  CellView cells;
  bool wants_hash;
  std::uint64_t row_weight[kBrickSide]{};

  Summarize(const CellView& view, bool with_hash) : cells(view), wants_hash(with_hash) {
    for (unsigned y = 0; y < kBrickSide; ++y) {
      row_weight[y] = y == 0 ? hash::kOne : hash::product(row_weight[y - 1], hash::kY);
    }
  }

  [[nodiscard]] std::uint64_t items() const { return cells.bricks; }

  [[nodiscard]] WARPDICE_FUNCTION std::uint64_t hash_of(const Brick& brick) const {
    std::uint64_t total = 0;
    for (unsigned plane = cells.planes; plane-- > 0;) {
      std::uint64_t of_plane = 0;
      for (unsigned z = brick.layers; z-- > 0;) {
        __uint128_t of_layer = __uint128_t{of_plane} * hash::kZ;
        for (unsigned y = 0; y < brick.rows; ++y) {
          of_layer += __uint128_t{row_weight[y]} * brick.word(plane, z, y);
        }
        of_plane = hash::reduced(static_cast<std::uint64_t>(of_layer >> 64), static_cast<std::uint64_t>(of_layer));
      }
      total = (hash::product(total, hash::kPlane) + of_plane) % hash::kPrime;
    }
    return total;
  }

  static WARPDICE_FUNCTION Shadow count(const Brick& brick, unsigned rows, unsigned planes, Tally& own) {
    Shadow shadow;
    std::uint32_t in_row[kBrickSide]{};
    unsigned living = 0;
    unsigned occupied = 0;
    for (unsigned z = 0; z < brick.layers; ++z) {
      std::uint32_t in_layer = 0;
      WARPDICE_UNROLL
      for (unsigned y = 0; y < kBrickSide; ++y) {
        const std::uint32_t word = y < rows ? occupied_in(brick, planes, z, y) : 0;
        living += y < rows ? bits_set(brick.word(0, z, y)) : 0;
        occupied += bits_set(word);
        in_row[y] |= word;
        in_layer |= word;
      }
      shadow.z |= (in_layer != 0 ? 1U : 0U) << z;
    }
    WARPDICE_UNROLL
    for (unsigned y = 0; y < kBrickSide; ++y) {
      shadow.x |= in_row[y];
      shadow.y |= (in_row[y] != 0 ? 1U : 0U) << y;
    }
    own.sum[0] += living;
    own.sum[1] += occupied;
    return shadow;
  }

  WARPDICE_FUNCTION void operator()(std::uint64_t item, Tally& own, Tally* /*shared*/) const {
    const Brick brick = cells.brick(item);
    if (is_empty(brick, cells.planes)) {
      return;
    }
    // With constants, the loops of the usual case unroll.
    const Shadow shadow = brick.rows == kBrickSide && cells.planes == 1 ? count(brick, kBrickSide, 1, own)
                                                                        : count(brick, brick.rows, cells.planes, own);
    const BrickPlace place = place_of(brick.key);
    const std::uint32_t corner[] = {place.x * kBrickWidth, place.y * kBrickSide, place.z * kBrickSide};
    const std::uint32_t bits[] = {shadow.x, shadow.y, shadow.z};
    WARPDICE_UNROLL
    for (unsigned axis = 0; axis < 3; ++axis) {
      own.raise(axis, corner[axis] + top_bit(bits[axis]));
      own.raise(3 + axis, ~(corner[axis] + low_bit(bits[axis])));
    }
    const std::uint64_t value = wants_hash ? hash::shifted(hash_of(brick), corner[0], corner[1], corner[2]) : 0;
    own.sum[2] += detail::low_half(value);
    own.sum[3] += detail::high_half(value);
  }
};

/// A brick's number in its view.
struct Listed {
  Key key;
  std::uint64_t number;
};

/// Lists the bricks that are not empty, and counts them in next[0].
struct ListOccupied {
  CellView cells;
  Listed* list;

  [[nodiscard]] std::uint64_t items() const { return cells.bricks; }

  WARPDICE_FUNCTION void operator()(std::uint64_t item, Tally& /*own*/, Tally* shared) const {
    if (const Brick brick = cells.brick(item); !is_empty(brick, cells.planes)) {
      list[take_next(&shared->next[0])] = {brick.key, item};
    }
  }
};

/// Copies listed bricks to their places in a grid, or else to a list of bricks. An item is a layer of one.
struct CopyBricks {
  CellView from;
  const Listed* list;
  std::uint64_t count;
  CellView to;

  [[nodiscard]] std::uint64_t items() const { return count * kBrickSide; }

  WARPDICE_FUNCTION void operator()(std::uint64_t item, Tally& /*own*/, Tally* /*shared*/) const {
    // Neighbouring items take neighbouring bricks, whose words share cache lines in a grid.
    constexpr unsigned kRun = 32;
    const std::uint64_t first = item / (kRun * kBrickSide) * kRun;
    const auto run = static_cast<unsigned>(count - first < kRun ? count - first : kRun);
    const auto in_run = static_cast<unsigned>(item % (kRun * kBrickSide));
    const std::uint64_t number = first + in_run % run;
    const unsigned z = in_run / run;
    const Brick source = from.brick(list[number].number);
    const Brick target = to.keys != nullptr ? to.brick(number) : to.grid_brick(place_of(source.key));
    for (unsigned plane = 0; plane < to.planes && z < target.layers; ++plane) {
      for (unsigned y = 0; y < target.rows; ++y) {
        target.word(plane, z, y) =
            plane < from.planes && z < source.layers && y < source.rows ? source.word(plane, z, y) : 0;
      }
    }
  }
};

/// Counts in sum[0] the samples, spread over a grid, whose bricks differ from those of `before`, or if that is null,
/// from none.
struct SampleChanges {
  CellView cells;
  const std::uint32_t* before;
  std::uint64_t samples;

  [[nodiscard]] std::uint64_t items() const { return samples; }

  WARPDICE_FUNCTION void operator()(std::uint64_t item, Tally& own, Tally* /*shared*/) const {
    // The golden ratio favours no row or layer.
    const std::uint64_t number =
        samples == cells.bricks ? item : detail::high_product(item * 0x9E3779B97F4A7C15, cells.bricks);
    const Brick brick = cells.brick(number);
    std::uint32_t any = 0;
    for (unsigned z = 0; z < brick.layers && any == 0; ++z) {
      for (unsigned plane = 0; plane < cells.planes; ++plane) {
        for (unsigned y = 0; y < brick.rows; ++y) {
          const std::uint32_t& word = brick.word(plane, z, y);
          any |= word ^ (before != nullptr ? before[&word - cells.words] : 0);
        }
      }
    }
    own.sum[0] += any != 0 ? 1 : 0;
  }
};

/// Sets the living cells of some rows of a box in a grid, from a byte for each. An item is a word.
struct PackRows {
  CellView grid;
  /// From the grid's corner.
  Point corner;
  Point size;
  std::uint64_t first_row;
  std::uint32_t rows;
  const std::uint8_t* bytes;

  [[nodiscard]] WARPDICE_FUNCTION std::uint32_t words_in_row() const {
    return static_cast<std::uint32_t>((corner.x + size.x - 1) / kBrickWidth - corner.x / kBrickWidth + 1);
  }

  [[nodiscard]] std::uint64_t items() const { return std::uint64_t{rows} * words_in_row(); }

  WARPDICE_FUNCTION void operator()(std::uint64_t item, Tally& /*own*/, Tally* /*shared*/) const {
    const std::uint32_t row = static_cast<std::uint32_t>(item) / words_in_row();
    const std::int64_t column = corner.x / kBrickWidth + static_cast<std::uint32_t>(item) % words_in_row();
    const std::int64_t first_x = column * kBrickWidth - corner.x;
    const std::uint8_t* const cells = bytes + row * size.x;
    std::uint32_t word = 0;
    if (first_x >= 0 && first_x + kBrickWidth <= size.x) {
      for (unsigned byte = 0; byte < 4; ++byte) {
        std::uint64_t eight = 0;
        __builtin_memcpy(&eight, cells + first_x + 8 * byte, sizeof eight);
        // The product gathers each byte's low bit in the top byte.
        word |= static_cast<std::uint32_t>((eight * 0x0102040810204080) >> 56) << (8 * byte);
      }
    } else {
      for (std::int64_t x = first_x < 0 ? 0 : first_x; x < size.x && x < first_x + kBrickWidth; ++x) {
        word |= std::uint32_t{cells[x]} << (x - first_x);
      }
    }
    const auto in_box = static_cast<std::int64_t>(first_row + row);
    grid.words[((corner.z + in_box / size.y) * grid.planes * grid.rows + corner.y + in_box % size.y) * grid.pitch +
               column] = word;
  }
};

}  // namespace warpdice::life
