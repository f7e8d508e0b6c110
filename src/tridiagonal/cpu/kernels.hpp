// The CPU's SIMD kernels. Each works on a strip: a cache line's worth of lanes, each with its own run of rows.
#pragma once

#include "runtime/cpu/isa.hpp"
#include "tridiagonal/formulas.hpp"

namespace warpdice::tridiagonal::cpu {

template <class T>
inline constexpr unsigned kStripLanes = 64 / sizeof(T);

/// The scan eliminates a tile of so many rows serially, and then joins tiles in pairs. Longer tiles would let rounding
/// errors add up.
inline constexpr unsigned kTileRows = 128;

/// A set of lanes, with a bit for each.
using LaneSet = uint32_t;

inline constexpr uint64_t kUneven = ~uint64_t{0};

/// Where the lanes' rows are in an array. Lanes that are not needed repeat the one before.
template <class T>
struct Spread {
  uint64_t first[kStripLanes<T>];
  uint64_t row_stride;
  /// The elements from each lane to the next, or kUneven if that varies.
  uint64_t lane_step;
};

template <class T>
struct Strip {
  ArraysOf<T> arrays;
  Spread<T> matrix, side;
  uint64_t rows;
  /// The lanes whose first lower, and whose last upper, is ignored.
  LaneSet opens, closes;
  bool prefetches;
};

struct Outcome {
  /// These lanes were not written.
  LaneSet untrusted;
  LaneSet overflowed;
};

template <class T>
struct Kernels {
  /// The workspace holds two cache lines for each row.
  Outcome (*thomas)(const Strip<T>&);

  /// Writes three lines of `line` factors for each row to x, which `side` spreads. They turn NaN where Thomas cannot be
  /// trusted.
  void (*factor)(const Strip<T>&, uint64_t line);

  /// Solves as `thomas` does, but reads those factors in place of the three diagonals.
  Outcome (*substitute)(const Strip<T>&);

  /// The scan's two passes over a tile, with an element for each lane. The second returns the lanes that overflowed.
  void (*reduce)(const Strip<T>&, typename Plain<T>::Node* const* nodes);
  LaneSet (*expand)(const Strip<T>&, const typename Plain<T>::Node* const* nodes);
};

WARPDICE_IN_EACH_ISA(template <class T> Kernels<T> kernels();)

}  // namespace warpdice::tridiagonal::cpu
