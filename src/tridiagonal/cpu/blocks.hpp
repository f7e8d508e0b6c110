// Moves a few rows of a strip between its array and registers, whatever the layout.
#pragma once

#include <utility>

#include "runtime/cpu/registers.hpp"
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

/// Two rows' halves in one register. Loads do this step of a transposition faster than shuffles.
template <class T>
WARPDICE_FUNCTION Vector<T> load_halves(const T* low, const T* high) {
#if defined(__AVX512F__)
  return as_vector_of<T>(
      _mm512_insertf64x4(_mm512_castpd256_pd512(_mm256_loadu_pd(reinterpret_cast<const double*>(low))),
                         _mm256_loadu_pd(reinterpret_cast<const double*>(high)), 1));
#elif defined(__AVX2__)
  return as_vector_of<T>(
      _mm256_loadu2_m128d(reinterpret_cast<const double*>(high), reinterpret_cast<const double*>(low)));
#else
  uint64_t halves[2];
  __builtin_memcpy(&halves[0], low, sizeof halves[0]);
  __builtin_memcpy(&halves[1], high, sizeof halves[1]);
  return as_vector_of<T>(Vector<uint64_t>{halves[0], halves[1]});
#endif
}

template <class T>
class Mover {
 public:
  WARPDICE_FUNCTION Mover(const Spread<T>& spread, uint64_t rows) : spread_(spread) {
    const bool has_squares = spread.row_stride == 1 && rows >= kLanes<T>;
    way_ = spread.lane_step == 1   ? Way::lines
           : spread.lane_step == 0 ? Way::one_lane
           : has_squares           ? Way::squares
                                   : Way::singly;
  }

  /// The processor does not see what comes next by itself: the next strip, or rows that are far apart.
  WARPDICE_FUNCTION void prefetch(const T* array, Rows rows) const {
    constexpr int kToSecondCache = 2;
    const uint64_t next_strip = spread_.first[0] + kStripLanes<T> * spread_.lane_step;
    WARPDICE_UNROLL
    for (unsigned k = 0; k < kStripLanes<T>; ++k) {
      const uint64_t ahead = way_ == Way::lines
                                 ? spread_.first[0] + (rows.first + 2 * kStripLanes<T> + k) * spread_.row_stride
                                 : next_strip + rows.first * kStripLanes<T> + k * kStripLanes<T>;
      __builtin_prefetch(array + ahead, 0, kToSecondCache);
    }
  }

  WARPDICE_FUNCTION void load(const T* array, Rows rows, Block<T>& block) const {
    const T* const from = array + rows.first * spread_.row_stride;
    if (rows.count == Block<T>::kUsualRows && way_ == Way::squares) {
      load_squares(from, Block<T>::kUsualRows, block);
    } else if (rows.count == Block<T>::kUsualRows && way_ == Way::lines) {
      load_by_rows<Way::lines>(from, Block<T>::kUsualRows, block);
    } else {
      load_any(from, rows.count, block);
    }
  }

  WARPDICE_FUNCTION void store(const Block<T>& block, Rows rows, LaneSet left_out, T* array) const {
    T* const to = array + rows.first * spread_.row_stride;
    if (rows.count == Block<T>::kUsualRows && way_ == Way::squares && left_out == 0) {
      store_squares(block, Block<T>::kUsualRows, to);
    } else {
      store_any(block, rows.count, left_out, to);
    }
  }

 private:
  static constexpr unsigned kHalf = kLanes<T> / 2;

  enum class Way : std::uint8_t { lines, one_lane, squares, singly };

  /// The last square may overlap the one before.
  template <class Visit>
  static WARPDICE_FUNCTION void for_squares(uint64_t rows, const Visit& visit) {
    WARPDICE_UNROLL
    for (unsigned part = 0; part < kRegisters; ++part) {
#pragma GCC unroll 4
      for (uint64_t row = 0; row < rows; row += kLanes<T>) {
        visit(row + kLanes<T> > rows ? rows - kLanes<T> : row, part);
      }
    }
  }

  WARPDICE_FUNCTION void load_squares(const T* from, uint64_t rows, Block<T>& block) const {
    for_squares(rows, [&](uint64_t row, unsigned part) __attribute__((always_inline)) {
      Vector<T> square[kLanes<T>];
      WARPDICE_UNROLL
      for (unsigned k = 0; k < kHalf; ++k) {
        const T* const low = from + spread_.first[part * kLanes<T> + k] + row;
        const T* const high = from + spread_.first[part * kLanes<T> + k + kHalf] + row;
        square[k] = load_halves(low, high);
        square[k + kHalf] = load_halves(low + kHalf, high + kHalf);
      }
      if constexpr (kHalf > 1) {
        transpose<T, kHalf / 2>(square);
      }
      WARPDICE_UNROLL
      for (unsigned k = 0; k < kLanes<T>; ++k) {
        block.row[row + k][part] = square[k];
      }
    });
  }

  template <Way How>
  WARPDICE_FUNCTION void load_by_rows(const T* from, uint64_t rows, Block<T>& block) const {
#pragma GCC unroll 4
    for (uint64_t row = 0; row < rows; ++row, from += spread_.row_stride) {
      WARPDICE_UNROLL
      for (unsigned part = 0; part < kRegisters; ++part) {
        block.row[row][part] = How == Way::lines      ? load_vector<T>(from + spread_.first[0] + part * kLanes<T>)
                               : How == Way::one_lane ? from[spread_.first[0]] - Vector<T>{}
                                                      : gathered(from, spread_.first + part * kLanes<T>,
                                                                 std::make_index_sequence<kLanes<T>>{});
      }
    }
  }

  __attribute__((noinline)) void load_any(const T* from, uint64_t rows, Block<T>& block) const {
    switch (way_) {
      case Way::lines:
        return load_by_rows<Way::lines>(from, rows, block);
      case Way::one_lane:
        return load_by_rows<Way::one_lane>(from, rows, block);
      case Way::squares:
        return load_squares(from, rows, block);
      case Way::singly:
        return load_by_rows<Way::singly>(from, rows, block);
    }
  }

  WARPDICE_FUNCTION void store_squares(const Block<T>& block, uint64_t rows, T* to) const {
    for_squares(rows, [&](uint64_t row, unsigned part) __attribute__((always_inline)) {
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
  }

  __attribute__((noinline)) void store_any(const Block<T>& block, uint64_t rows, LaneSet left_out, T* to) const {
    if (way_ == Way::squares && left_out == 0) {
      store_squares(block, rows, to);
    } else if (way_ == Way::lines && left_out == 0) {
      to += spread_.first[0];
      for (uint64_t row = 0, stride = spread_.row_stride; row < rows; ++row, to += stride) {
        WARPDICE_UNROLL
        for (unsigned part = 0; part < kRegisters; ++part) {
          store_vector(to + part * kLanes<T>, block.row[row][part]);
        }
      }
    } else {
      for (unsigned lane = 0; lane < (way_ == Way::one_lane ? 1 : kStripLanes<T>); ++lane) {
        for (uint64_t row = 0; row < rows && (left_out >> lane) % 2 == 0; ++row) {
          to[row * spread_.row_stride + spread_.first[lane]] = block.row[row][lane / kLanes<T>][lane % kLanes<T>];
        }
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
