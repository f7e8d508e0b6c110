// Moves a few rows of a strip between its array and registers, whatever the layout.
#pragma once

#include <utility>

#include "runtime/registers.hpp"
#include "tridiagonal/cpu/kernels.hpp"

namespace warpdice::tridiagonal::cpu::WARPDICE_ISA {

using namespace runtime::WARPDICE_ISA;

/// The registers in one row of a strip. Narrow registers have more, whose chains of divisions overlap.
inline constexpr unsigned kRegisters = 64 / kVectorBytes;

template <class T>
using Line = Vector<T>[kRegisters];

/// The last block of a strip takes in what is left over, so that it can be transposed too.
template <class T>
struct Block {
  static constexpr unsigned kUsualRows = kStripLanes<T>;

  Line<T> row[2 * kUsualRows];
};

struct Rows {
  uint64_t first;
  unsigned count;
};

template <class T>
WARPDICE_FUNCTION uint64_t blocks_in(uint64_t rows) {
  return rows < Block<T>::kUsualRows ? 1 : rows / Block<T>::kUsualRows;
}

template <class T>
WARPDICE_FUNCTION Rows rows_of_block(uint64_t block, uint64_t rows) {
  const uint64_t first = block * Block<T>::kUsualRows;
  return {first, rows - first < 2 * Block<T>::kUsualRows ? static_cast<unsigned>(rows - first) : Block<T>::kUsualRows};
}

/// Swaps the squares of side `Side` that lie off the diagonal, and then the smaller ones.
template <class T, unsigned Side = kLanes<T> / 2>
WARPDICE_FUNCTION void transpose(Vector<T> (&square)[kLanes<T>]) {
  [&]<std::size_t... Lane>(std::index_sequence<Lane...>) __attribute__((always_inline)) {
    WARPDICE_UNROLL
    for (unsigned k = 0; k < kLanes<T>; ++k) {
      if ((k & Side) == 0) {
        const Vector<T> a = square[k];
        const Vector<T> b = square[k + Side];
        square[k] = __builtin_shufflevector(a, b, ((Lane & Side) != 0 ? kLanes<T> + Lane - Side : Lane)...);
        square[k + Side] = __builtin_shufflevector(a, b, ((Lane & Side) != 0 ? kLanes<T> + Lane : Lane + Side)...);
      }
    }
  }(std::make_index_sequence<kLanes<T>>{});
  if constexpr (Side > 1) {
    transpose<T, Side / 2>(square);
  }
}

template <class T>
class Mover {
 public:
  WARPDICE_FUNCTION Mover(const Spread<T>& spread, uint64_t rows) : spread_(spread) {
    bool are_adjacent = true;
    bool are_same = true;
    for (unsigned lane = 1; lane < kStripLanes<T>; ++lane) {
      are_adjacent = are_adjacent && spread.first[lane] == spread.first[0] + lane;
      are_same = are_same && spread.first[lane] == spread.first[0];
    }
    const bool has_squares = spread.row_stride == 1 && rows >= kLanes<T>;
    way_ = are_adjacent ? Way::lines : are_same ? Way::one_lane : has_squares ? Way::squares : Way::singly;
  }

  void load(const T* array, Rows rows, Block<T>& block) const {
    const T* const from = array + rows.first * spread_.row_stride;
    if (way_ == Way::squares) {
      for_squares(rows, [&](unsigned row, unsigned part) __attribute__((always_inline)) {
        Vector<T> square[kLanes<T>];
        WARPDICE_UNROLL
        for (unsigned k = 0; k < kLanes<T>; ++k) {
          square[k] = load_vector<T>(from + spread_.first[part * kLanes<T> + k] + row);
        }
        transpose<T>(square);
        WARPDICE_UNROLL
        for (unsigned k = 0; k < kLanes<T>; ++k) {
          block.row[row + k][part] = square[k];
        }
      });
      return;
    }
    for (unsigned row = 0; row < rows.count; ++row) {
      const T* const line = from + row * spread_.row_stride;
      WARPDICE_UNROLL
      for (unsigned part = 0; part < kRegisters; ++part) {
        const uint64_t* const first = spread_.first + part * kLanes<T>;
        block.row[row][part] = way_ == Way::lines      ? load_vector<T>(line + *first)
                               : way_ == Way::one_lane ? line[*first] - Vector<T>{}
                                                       : gathered(line, first, std::make_index_sequence<kLanes<T>>{});
      }
    }
  }

  void store(const Block<T>& block, Rows rows, LaneSet left_out, T* array) const {
    T* const to = array + rows.first * spread_.row_stride;
    if (way_ == Way::squares && left_out == 0) {
      for_squares(rows, [&](unsigned row, unsigned part) __attribute__((always_inline)) {
        Vector<T> square[kLanes<T>];
        WARPDICE_UNROLL
        for (unsigned k = 0; k < kLanes<T>; ++k) {
          square[k] = block.row[row + k][part];
        }
        transpose<T>(square);
        WARPDICE_UNROLL
        for (unsigned k = 0; k < kLanes<T>; ++k) {
          store_vector(to + spread_.first[part * kLanes<T> + k] + row, square[k]);
        }
      });
    } else if (way_ == Way::lines && left_out == 0) {
      for (unsigned row = 0; row < rows.count; ++row) {
        WARPDICE_UNROLL
        for (unsigned part = 0; part < kRegisters; ++part) {
          store_vector(to + row * spread_.row_stride + spread_.first[part * kLanes<T>], block.row[row][part]);
        }
      }
    } else {
      for (unsigned lane = 0; lane < (way_ == Way::one_lane ? 1 : kStripLanes<T>); ++lane) {
        for (unsigned row = 0; row < rows.count && (left_out >> lane) % 2 == 0; ++row) {
          to[row * spread_.row_stride + spread_.first[lane]] = block.row[row][lane / kLanes<T>][lane % kLanes<T>];
        }
      }
    }
  }

 private:
  enum class Way : std::uint8_t { lines, one_lane, squares, singly };

  /// The last square may overlap the one before.
  template <class Visit>
  static WARPDICE_FUNCTION void for_squares(Rows rows, const Visit& visit) {
    for (unsigned row = 0; row < rows.count; row += kLanes<T>) {
      WARPDICE_UNROLL
      for (unsigned part = 0; part < kRegisters; ++part) {
        visit(row + kLanes<T> > rows.count ? rows.count - kLanes<T> : row, part);
      }
    }
  }

  template <std::size_t... Lane>
  static WARPDICE_FUNCTION Vector<T> gathered(const T* line, const uint64_t* first,
                                              std::index_sequence<Lane...> /*lanes*/) {
    return Vector<T>{line[first[Lane]]...};
  }

  const Spread<T>& spread_;
  Way way_;
};

}  // namespace warpdice::tridiagonal::cpu::WARPDICE_ISA
