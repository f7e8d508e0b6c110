// Douglas's ADI scheme, turned around so that one solve prices all strikes.
//
// A step back in time is V += 2 (I - b)^-1 (I - a)^-1 (a + b) V, where a and b are half a step's operators in x and y.
// The price is linear in the payoff, so the transposed steps carry a distribution forward from the spot instead. The
// values here are that distribution's call prices, with a strike at each x, less the straight line between those at the
// two ends: Dupire's equation (1994), exact for the scheme. On them the transpose of a acts as a does.
//
//   (I - b')q = values     along y
//   (I - a)change = a q    along x
//   values += 2 change + 2 b'(q + change)
#pragma once

#include <cmath>
#include <cstdint>

#include "warpdice/kernel/detail/config.hpp"

namespace warpdice::pricing::adi {

using std::uint32_t;

template <class T>
struct Row {
  T lower, diag, upper;
};

template <class T>
struct Around {
  T before, here, after;
};

template <class T>
struct Scheme {
  uint32_t columns, rows, steps, spot_row;
  /// The weight of the second difference in b.
  T y_weight;
  /// In a, it is of_column * exp(log_of_row + log_of_step). The first and last column have 0.
  const T *of_column, *log_of_row, *log_of_step;
  /// The values of the spot's row today.
  const T* today;

  /// Other rows get a trace of them, or a CPU would crawl through subnormals.
  [[nodiscard]] WARPDICE_FUNCTION T start(uint32_t row, uint32_t column) const {
    constexpr T kTrace = sizeof(T) == 4 ? T(1e-14) : T(1e-32);
    return today[column] * (row == spot_row ? 1 : kTrace);
  }

  /// Past this cap, a row becomes a straight line in one step all the same.
  [[nodiscard]] WARPDICE_FUNCTION T of_row(uint32_t row, uint32_t step) const {
    constexpr T kCap = 35;
    const T log = log_of_row[row] + log_of_step[step];
    return std::exp(log < kCap ? log : kCap);
  }

  /// Also for the rows -1 and past the last.
  [[nodiscard]] WARPDICE_FUNCTION bool is_inner(uint32_t row) const { return row > 0 && row < rows - 1; }
  [[nodiscard]] WARPDICE_FUNCTION T outflow(uint32_t row) const { return is_inner(row) ? y_weight : 0; }

  /// The unknowns of the first and last row are divided by this diagonal, which makes those rows dominant too.
  [[nodiscard]] WARPDICE_FUNCTION Row<T> along_y(uint32_t row) const {
    return {-outflow(row - 1), 1 + 2 * y_weight, -outflow(row + 1)};
  }

  static WARPDICE_FUNCTION Row<T> along_x(T weight) { return {-weight, 1 + 2 * weight, -weight}; }
  static WARPDICE_FUNCTION T side_along_x(T weight, Around<T> q) {
    return weight * ((q.before - q.here) + (q.after - q.here));
  }

  /// `sums` are q + change along y.
  [[nodiscard]] WARPDICE_FUNCTION T growth(uint32_t row, T change, Around<T> sums) const {
    const T leaving = outflow(row) * sums.here;
    const T flow = (outflow(row - 1) * sums.before - leaving) + (outflow(row + 1) * sums.after - leaving);
    return 2 * (change * (is_inner(row) ? 1 : 1 + 2 * y_weight) + flow);
  }
};

struct StepRange {
  uint32_t first, end;
};

/// The fused kernel gives each thread so many cells of a line, and a line at most a warp.
inline constexpr uint32_t kThreadCells = 8;
inline constexpr uint32_t kMaxFusedLine = 32 * kThreadCells;

/// What that kernel pads a line to.
WARPDICE_FUNCTION uint32_t fused_extent(uint32_t cells) {
  uint32_t extent = 2 * kThreadCells;
  while (extent < cells) {
    extent *= 2;
  }
  return extent;
}

// The stages around the solves, where those are not fused. Each call takes the columns [first, end) of a row.

template <class T>
struct Start {
  Scheme<T> scheme;
  T* values;

  WARPDICE_FUNCTION void operator()(uint32_t row, uint32_t first, uint32_t end) const {
    for (uint32_t column = first; column < end; ++column) {
      values[row * scheme.columns + column] = scheme.start(row, column);
    }
  }
};

template <class T>
struct SystemsAlongX {
  Scheme<T> scheme;
  uint32_t step;
  const T* q;
  T *beside, *diag, *side;

  WARPDICE_FUNCTION void operator()(uint32_t row, uint32_t first, uint32_t end) const {
    const T of_row = scheme.of_row(row, step);
    const std::size_t start = std::size_t{row} * scheme.columns;
    for (std::size_t column = first; column < end; ++column) {
      const Row<T> equation = Scheme<T>::along_x(of_row * scheme.of_column[column]);
      beside[start + column] = equation.lower;
      diag[start + column] = equation.diag;
      side[start + column] = 0;
    }
    const std::size_t inner_end = start + (end < scheme.columns ? end : end - 1);
    for (std::size_t cell = start + (first > 0 ? first : 1); cell < inner_end; ++cell) {
      side[cell] = Scheme<T>::side_along_x(-beside[cell], {q[cell - 1], q[cell], q[cell + 1]});
    }
  }
};

template <class T>
struct Advance {
  Scheme<T> scheme;
  const T *q, *change;
  T* values;

  WARPDICE_FUNCTION void operator()(uint32_t row, uint32_t first, uint32_t end) const {
    const Scheme<T> own = scheme;  // or each store might change it
    const std::size_t up = row > 0 ? own.columns : 0;
    const std::size_t down = row + 1 < own.rows ? own.columns : 0;
    const std::size_t start = std::size_t{row} * own.columns;
    for (std::size_t cell = start + first; cell < start + end; ++cell) {
      values[cell] +=
          own.growth(row, change[cell],
                     {q[cell - up] + change[cell - up], q[cell] + change[cell], q[cell + down] + change[cell + down]});
    }
  }
};

}  // namespace warpdice::pricing::adi
