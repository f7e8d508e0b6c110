// The sparse algorithm's bricks, in a hash table without locks, and the jobs that keep its list of active ones.
#pragma once

#include "life/cell_jobs.hpp"

namespace warpdice::life {

/// How one axis of a space is divided into bricks.
struct Axis {
  std::uint32_t first, last;
  /// The length is in cells.
  std::uint32_t side, last_side;
  bool wraps;

  [[nodiscard]] WARPDICE_FUNCTION std::uint32_t cells_in(std::uint32_t brick) const {
    return brick == last ? last_side : side;
  }

  /// `way` is 0, 1 or 2 for the previous, same and next brick. Past a boundary, the result has all bits set.
  [[nodiscard]] WARPDICE_FUNCTION std::uint32_t beside(std::uint32_t brick, unsigned way) const {
    if ((way == 0 && brick == first) || (way == 2 && brick == last)) {
      return !wraps ? ~0U : way == 0 ? last : first;
    }
    return brick + way - 1;
  }
};

/// A direction is x + 3 y + 9 z, where each of the three is a `way` of Axis::beside.
inline constexpr unsigned kDirections = 27;
inline constexpr unsigned kItself = 13;

/// A brick's change: bit 2 a for the low face along axis a, bit 2 a + 1 for the high one, and this for any at all.
inline constexpr std::uint8_t kChanged = 64;

struct Lattice {
  Axis x, y, z;

  [[nodiscard]] WARPDICE_FUNCTION Key neighbour(Key key, unsigned direction) const {
    const BrickPlace place = place_of(key);
    const BrickPlace other{x.beside(place.x, direction % 3), y.beside(place.y, direction / 3 % 3),
                           z.beside(place.z, direction / 9)};
    return other.x == ~0U || other.y == ~0U || other.z == ~0U ? kNoBrick : key_of(other);
  }

  /// `living` has the cells that were born or stopped living.
  [[nodiscard]] WARPDICE_FUNCTION std::uint8_t change_of(Key key, const Shadow& living, bool any) const {
    const auto faces = [](std::uint32_t bits, std::uint32_t cells) {
      return (bits & 1U) | ((bits >> (cells - 1)) & 1U) << 1;
    };
    const BrickPlace place = place_of(key);
    return static_cast<std::uint8_t>(faces(living.x, x.cells_in(place.x)) | faces(living.y, y.cells_in(place.y)) << 2 |
                                     faces(living.z, z.cells_in(place.z)) << 4 | (any ? kChanged : 0));
  }
};

/// Open addressing, at most half full. A slot holds its key + 1, or 0.
struct BrickTable {
  Key* slots;
  std::uint32_t* numbers;
  /// The round in which each slot's brick was last made active.
  std::uint32_t* rounds;
  unsigned slot_bits;
  /// The key of each brick, by its index.
  Key* keys;
  /// Also the number of a brick that stays empty, and stands for all that are absent.
  std::uint32_t capacity;

  [[nodiscard]] WARPDICE_FUNCTION std::uint64_t first_slot(Key key) const {
    key *= 0x9E3779B97F4A7C15;
    return ((key ^ (key >> 32)) * 0x9E3779B97F4A7C15) >> (64 - slot_bits);
  }

  [[nodiscard]] WARPDICE_FUNCTION std::uint64_t after(std::uint64_t slot) const {
    return (slot + 1) & ((std::uint64_t{1} << slot_bits) - 1);
  }

  /// Looks up a brick's index. It must not run while bricks are being added.
  [[nodiscard]] WARPDICE_FUNCTION std::uint32_t number_of(Key key) const {
    for (std::uint64_t slot = first_slot(key); key != kNoBrick && slots[slot] != 0; slot = after(slot)) {
      if (slots[slot] == key + 1) {
        return numbers[slot];
      }
    }
    return capacity;
  }
};

/// Enters the first bricks of the table's keys, and lists them with their cells as their change.
struct EnterBricks {
  BrickTable table;
  Lattice lattice;
  CellView cells;
  const Listed* list;
  std::uint64_t count;
  Key* stepped;
  std::uint8_t* changes;

  [[nodiscard]] std::uint64_t items() const { return count; }

  WARPDICE_FUNCTION void operator()(std::uint64_t item, Tally& /*own*/, Tally* /*shared*/) const {
    const Brick brick = cells.brick(list[item].number);
    std::uint64_t slot = table.first_slot(brick.key);
    while (claim(&table.slots[slot], brick.key + 1) != 0) {
      slot = table.after(slot);
    }
    table.numbers[slot] = static_cast<std::uint32_t>(item);
    table.keys[item] = stepped[item] = brick.key;
    Shadow living;
    for (unsigned z = 0; z < brick.layers; ++z) {
      for (unsigned y = 0; y < brick.rows; ++y) {
        living.add(brick.word(0, z, y), z, y);
      }
    }
    changes[item] = lattice.change_of(brick.key, living, true);
  }
};

/// Lists the bricks that a change can reach, and adds those that are absent. An item is a direction from a brick.
/// next[0] counts the new bricks, even past the table's capacity, and next[1] the active ones. sum[0] counts changes at
/// a boundary.
struct Activate {
  BrickTable table;
  Lattice lattice;
  std::uint32_t bricks;
  std::uint32_t round;
  /// The keys of the bricks that were stepped. Null stands for every brick of the lattice.
  const Key* stepped;
  const std::uint8_t* changes;
  std::uint64_t count;
  Key* active;

  [[nodiscard]] std::uint64_t items() const { return stepped != nullptr ? count * kDirections : count; }

  WARPDICE_FUNCTION void operator()(std::uint64_t item, Tally& own, Tally* shared) const {
    if (stepped == nullptr) {
      const std::uint64_t across = lattice.x.last - lattice.x.first + 1;
      const std::uint64_t up = lattice.y.last - lattice.y.first + 1;
      activate(key_of({lattice.x.first + static_cast<std::uint32_t>(item % across),
                       lattice.y.first + static_cast<std::uint32_t>(item / across % up),
                       lattice.z.first + static_cast<std::uint32_t>(item / across / up)}),
               shared);
      return;
    }
    const auto direction = static_cast<unsigned>(item % kDirections);
    const auto face = [](unsigned way) { return way == 1 ? 0U : 1U + way / 2; };
    const unsigned needed = kChanged | face(direction % 3) | face(direction / 3 % 3) << 2 | face(direction / 9) << 4;
    if ((changes[item / kDirections] & needed) != needed) {
      return;
    }
    if (const Key key = lattice.neighbour(stepped[item / kDirections], direction); key != kNoBrick) {
      activate(key, shared);
    } else {
      ++own.sum[0];
    }
  }

  WARPDICE_FUNCTION void activate(Key key, Tally* shared) const {
    std::uint64_t slot = table.first_slot(key);
    for (Key held = peek(&table.slots[slot]); held != key + 1; held = peek(&table.slots[slot])) {
      if (held != 0) {
        slot = table.after(slot);
      }
      // Once the table has overflowed, the work is done again in a larger one.
      if ((held == 0 || slot == 0) && peek(&shared->next[0]) > table.capacity - bricks) {
        return;
      }
      if (held == 0 && claim(&table.slots[slot], key + 1) == 0) {
        const std::uint32_t number = bricks + take_next(&shared->next[0]);
        table.numbers[slot] = number;
        table.keys[number < table.capacity ? number : table.capacity] = key;
      }
    }
    if (peek(&table.rounds[slot]) != round && exchange(&table.rounds[slot], round) != round) {
      const std::uint32_t place = take_next(&shared->next[1]);
      active[place < table.capacity ? place : table.capacity] = key;
    }
  }
};

/// One generation of the active bricks.
struct BrickStep {
  BrickTable table;
  Lattice lattice;
  const std::uint32_t* from;
  std::uint32_t* to;
  const Key* active;
  std::uint8_t* changes;
  std::uint64_t count;
};

/// Finds the rows in and around one brick.
struct Surroundings {
  /// The living cells of the brick in each direction.
  const std::uint32_t* const* bricks;
  /// The brick's cells along each axis, and those of the brick before it.
  std::uint32_t width, rows, layers;
  std::uint32_t width_before, rows_before, layers_before;

  WARPDICE_FUNCTION Surroundings(const Lattice& lattice, Key key, const std::uint32_t* const* around) : bricks(around) {
    const BrickPlace place = place_of(key);
    width = lattice.x.cells_in(place.x);
    rows = lattice.y.cells_in(place.y);
    layers = lattice.z.cells_in(place.z);
    width_before = lattice.x.cells_in(lattice.x.beside(place.x, 0));
    rows_before = lattice.y.cells_in(lattice.y.beside(place.y, 0));
    layers_before = lattice.z.cells_in(lattice.z.beside(place.z, 0));
  }

  /// The word of the brick at x way `way` for row y of layer z, either of which may be -1 or past the brick's last.
  [[nodiscard]] WARPDICE_FUNCTION const std::uint32_t* word_at(unsigned way, int y, int z) const {
    const unsigned y_way = y < 0 ? 0 : y < static_cast<int>(rows) ? 1 : 2;
    const unsigned z_way = z < 0 ? 0 : z < static_cast<int>(layers) ? 1 : 2;
    const unsigned row = y_way == 0 ? rows_before - 1 : y_way == 1 ? static_cast<unsigned>(y) : 0;
    const unsigned layer = z_way == 0 ? layers_before - 1 : z_way == 1 ? static_cast<unsigned>(z) : 0;
    return bricks[way + 3 * y_way + 9 * z_way] + layer * kBrickSide + row;
  }

  /// `Bits` is a word, or a SIMD register of words.
  template <class Bits>
  [[nodiscard]] WARPDICE_FUNCTION Row<Bits> row_of(Bits before, Bits own, Bits after) const {
    return {(own << 1) | (before >> (width_before - 1)), own, (own >> 1) | (after << (width - 1))};
  }

  [[nodiscard]] WARPDICE_FUNCTION Row<std::uint32_t> row_at(int y, int z) const {
    return row_of(*word_at(0, y, z), *word_at(1, y, z), *word_at(2, y, z));
  }

  /// A mask of the row's cells that lie inside the space.
  [[nodiscard]] WARPDICE_FUNCTION std::uint32_t inside(unsigned y) const {
    return y < rows ? ~0U >> (kBrickWidth - width) : 0;
  }
};

}  // namespace warpdice::life
