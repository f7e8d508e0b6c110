// Moves a few rows of a strip between one array and registers, whatever the layout.
#pragma once

#include <utility>

#include "tridiagonal/cpu/lanes.hpp"

namespace warpdice::tridiagonal::cpu::WARPDICE_ISA {

struct Rows {
  uint64_t first;
  unsigned count;
};

/// The last block of a strip takes in what is left over, so that it can be transposed too.
template <class Scalar, unsigned Registers>
struct Block {
  static constexpr unsigned kUsualRows = 64 / sizeof(Scalar);

  static WARPDICE_FUNCTION uint64_t count_in(uint64_t rows) { return rows < kUsualRows ? 1 : rows / kUsualRows; }

  static WARPDICE_FUNCTION Rows rows_of(uint64_t block, uint64_t rows) {
    const uint64_t first = block * kUsualRows;
    return {first, rows - first < 2 * kUsualRows ? static_cast<unsigned>(rows - first) : kUsualRows};
  }

  Vector<Scalar> row[2 * kUsualRows][Registers];
};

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

/// The array has elements of so many components. Each component has a block, and is converted to Scalar.
template <class Component, unsigned Components, class Scalar, unsigned Registers>
class Mover {
 public:
  using Lines = Block<Scalar, Registers>;

  explicit WARPDICE_FUNCTION Mover(const Spread& spread)
      : spread_(spread),
        way_(spread.lane_step == 1    ? Way::lines
             : spread.lane_step == 0  ? Way::one_lane
             : spread.row_stride == 1 ? Way::squares
                                      : Way::singly) {}

  /// The processor does not see what comes next by itself: the next strip, or rows that are far apart.
  WARPDICE_FUNCTION void prefetch(const void* array, Rows rows) const {
    constexpr int kToSecondCache = 2;
    const uint64_t next_strip = spread_.first[0] + kStripLanes * spread_.lane_step;
    WARPDICE_UNROLL
    for (unsigned k = 0; k < kUsualRows; ++k) {
      const uint64_t ahead = way_ == Way::lines
                                 ? spread_.first[0] + (rows.first + 2 * kUsualRows + k) * spread_.row_stride
                                 : next_strip + (rows.first + k) * kStripLanes;
      WARPDICE_UNROLL
      for (unsigned component = 0; component < Components; ++component) {
        __builtin_prefetch(static_cast<const Component*>(array) + ahead * Components + component * kStripLanes, 0,
                           kToSecondCache);
      }
    }
  }

  WARPDICE_FUNCTION void load(const void* array, Rows rows, Lines* blocks) const {
    const Component* const from = static_cast<const Component*>(array) + rows.first * row_step();
    if (rows.count == kUsualRows && way_ == Way::squares) {
      load_squares(from, kUsualRows, blocks);
    } else if (rows.count == kUsualRows && way_ == Way::lines) {
      load_by_rows<Way::lines>(from, kUsualRows, blocks);
    } else {
      load_any(from, rows.count, blocks);
    }
  }

  /// Reads one lane's element. Its row's number may have wrapped below 0.
  WARPDICE_FUNCTION void load_one(const void* array, uint64_t row, unsigned lane, unsigned to_row,
                                  Lines* blocks) const {
    const auto at = static_cast<int64_t>((spread_.first[lane] + row * spread_.row_stride) * Components);
    for (unsigned component = 0; component < Components; ++component) {
      blocks[component].row[to_row][lane / kWidth][lane % kWidth] =
          static_cast<const Component*>(array)[at + component];
    }
  }

  WARPDICE_FUNCTION void store(const Lines* blocks, Rows rows, LaneSet left_out, void* array) const {
    Component* const to = static_cast<Component*>(array) + rows.first * row_step();
    if (rows.count == kUsualRows && way_ == Way::squares && left_out == 0) {
      store_squares(blocks, kUsualRows, to);
    } else {
      store_any(blocks, rows.count, left_out, to);
    }
  }

 private:
  static constexpr unsigned kWidth = kLanes<Scalar>;
  static constexpr unsigned kHalf = kWidth / 2;
  static constexpr unsigned kStripLanes = Registers * kWidth;
  static constexpr unsigned kUsualRows = Lines::kUsualRows;
  static constexpr bool kConverts = !std::same_as<Component, Scalar>;
  using Real = Vector<Scalar>;
  using EachLane = std::make_index_sequence<kWidth>;

  enum class Way : std::uint8_t { lines, one_lane, squares, singly };

  [[nodiscard]] WARPDICE_FUNCTION uint64_t row_step() const { return spread_.row_stride * Components; }
  [[nodiscard]] WARPDICE_FUNCTION uint64_t start(unsigned lane) const { return spread_.first[lane] * Components; }

  static WARPDICE_FUNCTION Real load_run(const Component* from) {
    if constexpr (kConverts) {
      HalfOfFloats narrow;
      __builtin_memcpy(&narrow, from, sizeof narrow);
      return __builtin_convertvector(narrow, Real);
    } else {
      return load_vector<Scalar>(from);
    }
  }

  static WARPDICE_FUNCTION void store_run(Component* to, Real values) {
    if constexpr (kConverts) {
      store_vector(to, __builtin_convertvector(values, HalfOfFloats));
    } else {
      store_vector(to, values);
    }
  }

  /// A square takes the components of consecutive rows as rows. The last one may overlap the one before.
  template <class Visit>
  static WARPDICE_FUNCTION void for_squares(uint64_t rows, const Visit& visit) {
    const uint64_t numbers = rows * Components;
    WARPDICE_UNROLL
    for (unsigned part = 0; part < Registers; ++part) {
#pragma GCC unroll 4
      for (uint64_t number = 0; number < numbers; number += kWidth) {
        visit((number + kWidth > numbers ? numbers - kWidth : number) / Components, part);
      }
    }
  }

  WARPDICE_FUNCTION void load_squares(const Component* from, uint64_t rows, Lines* blocks) const {
    for_squares(rows, [&](uint64_t row, unsigned part) WARPDICE_VISITOR {
      Real square[kWidth];
      WARPDICE_UNROLL
      for (unsigned k = 0; k < kHalf; ++k) {
        const Component* const low = from + start(part * kWidth + k) + row * Components;
        const Component* const high = from + start(part * kWidth + k + kHalf) + row * Components;
        if constexpr (kConverts) {
          square[k] = load_run(low);
          square[k + kHalf] = load_run(high);
        } else {
          square[k] = load_halves(low, high);
          square[k + kHalf] = load_halves(low + kHalf, high + kHalf);
        }
      }
      if constexpr (kConverts || kHalf > 1) {
        transpose<Scalar, kConverts ? kHalf : kHalf / 2>(square);
      }
      WARPDICE_UNROLL
      for (unsigned k = 0; k < kWidth; ++k) {
        blocks[k % Components].row[row + k / Components][part] = square[k];
      }
    });
  }

  template <Way How, std::size_t... Lane>
  WARPDICE_FUNCTION Real load_register(const Component* from, unsigned part, unsigned component,
                                       std::index_sequence<Lane...> /*lanes*/) const {
    if constexpr (How == Way::one_lane) {
      return static_cast<Scalar>(from[start(0) + component]) - Real{};
    } else if constexpr (How == Way::singly) {
      return Real{from[start(part * kWidth + Lane) + component]...};
    } else if constexpr (Components == 1) {
      return load_run(from + start(0) + part * kWidth);
    } else {
      const Real low = load_run(from + start(0) + 2 * part * kWidth);
      const Real high = load_run(from + start(0) + (2 * part + 1) * kWidth);
      return component == 0 ? __builtin_shufflevector(low, high, (2 * Lane)...)
                            : __builtin_shufflevector(low, high, (2 * Lane + 1)...);
    }
  }

  template <Way How>
  WARPDICE_FUNCTION void load_by_rows(const Component* from, uint64_t rows, Lines* blocks) const {
#pragma GCC unroll 2
    for (uint64_t row = 0; row < rows; ++row, from += row_step()) {
      WARPDICE_UNROLL
      for (unsigned k = 0; k < Registers * Components; ++k) {
        blocks[k % Components].row[row][k / Components] =
            load_register<How>(from, k / Components, k % Components, EachLane{});
      }
    }
  }

  __attribute__((noinline)) void load_any(const Component* from, uint64_t rows, Lines* blocks) const {
    if (way_ == Way::lines) {
      load_by_rows<Way::lines>(from, rows, blocks);
    } else if (way_ == Way::one_lane) {
      load_by_rows<Way::one_lane>(from, rows, blocks);
    } else if (way_ == Way::squares && rows * Components >= kWidth) {
      load_squares(from, rows, blocks);
    } else {
      load_by_rows<Way::singly>(from, rows, blocks);
    }
  }

  WARPDICE_FUNCTION void store_squares(const Lines* blocks, uint64_t rows, Component* to) const {
    for_squares(rows, [&](uint64_t row, unsigned part) WARPDICE_VISITOR {
      Real square[kWidth];
      WARPDICE_UNROLL
      for (unsigned k = 0; k < kWidth; ++k) {
        square[k] = blocks[k % Components].row[row + k / Components][part];
      }
      transpose<Scalar>(square);
      WARPDICE_UNROLL
      for (unsigned k = 0; k < kWidth; ++k) {
        store_run(to + start(part * kWidth + k) + row * Components, square[k]);
      }
    });
  }

  template <std::size_t... Lane>
  static WARPDICE_FUNCTION void store_line(const Lines* blocks, uint64_t row, Component* to,
                                           std::index_sequence<Lane...> /*lanes*/) {
    WARPDICE_UNROLL
    for (unsigned part = 0; part < Registers; ++part, to += Components * kWidth) {
      if constexpr (Components == 1) {
        store_run(to, blocks[0].row[row][part]);
      } else {
        const Real re = blocks[0].row[row][part];
        const Real im = blocks[1].row[row][part];
        store_run(to, __builtin_shufflevector(re, im, (Lane / 2 + Lane % 2 * kWidth)...));
        store_run(to + kWidth, __builtin_shufflevector(re, im, (kHalf + Lane / 2 + Lane % 2 * kWidth)...));
      }
    }
  }

  __attribute__((noinline)) void store_any(const Lines* blocks, uint64_t rows, LaneSet left_out, Component* to) const {
    const uint64_t step = row_step();
    if (way_ == Way::squares && left_out == 0 && rows * Components >= kWidth) {
      store_squares(blocks, rows, to);
    } else if (way_ == Way::lines && left_out == 0) {
      to += start(0);
      for (uint64_t row = 0; row < rows; ++row, to += step) {
        store_line(blocks, row, to, EachLane{});
      }
    } else {
      for (unsigned lane = 0; lane < (way_ == Way::one_lane ? 1 : kStripLanes); ++lane) {
        Component* const own = to + start(lane);
        for (uint64_t k = 0; k < rows * Components && (left_out >> lane) % 2 == 0; ++k) {
          own[k / Components * step + k % Components] =
              static_cast<Component>(blocks[k % Components].row[k / Components][lane / kWidth][lane % kWidth]);
        }
      }
    }
  }

  const Spread& spread_;
  Way way_;
};

}  // namespace warpdice::tridiagonal::cpu::WARPDICE_ISA
