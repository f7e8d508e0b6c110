// Counting neighbours an axis at a time, so that the cells of a word and of the rows and layers beside it share the
// work.
//
// row() looks along x. layer() joins three rows into what they add for the cells of the layer after, of their own, and
// of the layer before. A cell's total is then the sum of three of those.
//
// Here and in the CPU's kernels, counts are not const: g++ 12 would then keep them in memory, at half the speed.
#pragma once

#include "counts.hpp"

namespace warpdice::life {

/// The living cells of a word, and those at x - 1 and x + 1 of each.
template <class W>
struct Row {
  W west, own, east;
};

template <class W, class ForAfter, class ForOwn, class ForBefore>
struct Layer {
  W alive;
  ForAfter for_after;
  ForOwn for_own;
  ForBefore for_before;
};

template <class W, class ForAfter, class ForOwn, class ForBefore>
WARPDICE_FUNCTION Layer<W, ForAfter, ForOwn, ForBefore> layer_of(const W& alive, const ForAfter& for_after,
                                                                 const ForOwn& for_own, const ForBefore& for_before) {
  return {alive, for_after, for_own, for_before};
}

/// The Moore neighbourhood. Its total counts the cell itself too.
struct Moore {
  template <class W>
  struct SummedRow {
    W own;
    Count<W, 3> three;
  };

  template <class W>
  static WARPDICE_FUNCTION SummedRow<W> row(const Row<W>& cells) {
    return {cells.own, count_of(cells.west, cells.own, cells.east)};
  }

  template <class W>
  static WARPDICE_FUNCTION auto layer(const SummedRow<W>& south, const SummedRow<W>& own, const SummedRow<W>& north) {
    auto nine = sum(south.three, own.three, north.three);
    return layer_of(own.own, nine, nine, nine);
  }
};

/// South is y - 1.
struct PlainRows {
  template <class W>
  static WARPDICE_FUNCTION Row<W> row(const Row<W>& cells) {
    return cells;
  }

  template <class W>
  static WARPDICE_FUNCTION auto cross(const Row<W>& south, const Row<W>& own, const Row<W>& north) {
    return count_of(south.own, own.west, own.east, north.own);
  }

  template <class W>
  static WARPDICE_FUNCTION auto diagonals(const Row<W>& south, const Row<W>& north) {
    return count_of(south.west, south.east, north.west, north.east);
  }
};

struct Faces : PlainRows {
  template <class W>
  static WARPDICE_FUNCTION auto layer(const Row<W>& south, const Row<W>& own, const Row<W>& north) {
    return layer_of(own.own, count_of(own.own), cross(south, own, north), count_of(own.own));
  }
};

struct Edges : PlainRows {
  template <class W>
  static WARPDICE_FUNCTION auto layer(const Row<W>& south, const Row<W>& own, const Row<W>& north) {
    auto four = cross(south, own, north);
    return layer_of(own.own, four, diagonals(south, north), four);
  }
};

struct Corners : PlainRows {
  template <class W>
  static WARPDICE_FUNCTION auto layer(const Row<W>& south, const Row<W>& own, const Row<W>& north) {
    auto four = diagonals(south, north);
    return layer_of(own.own, four, Count<W, 0>{}, four);
  }
};

struct Hexahedral : PlainRows {
  template <class W>
  static WARPDICE_FUNCTION auto layer(const Row<W>& south, const Row<W>& own, const Row<W>& north) {
    return layer_of(own.own, count_of(own.own, own.east, north.own),
                    count_of(south.own, south.east, own.west, own.east, north.west, north.own),
                    count_of(own.own, own.west, south.own));
  }
};

struct Planar : PlainRows {
  template <class W>
  static WARPDICE_FUNCTION auto layer(const Row<W>& south, const Row<W>& own, const Row<W>& north) {
    return layer_of(own.own, Count<W, 0>{}, sum(cross(south, own, north), diagonals(south, north)), Count<W, 0>{});
  }
};

template <class Neighbours, class W>
struct LayerType {
  static WARPDICE_FUNCTION auto example() {
    auto row = Neighbours::row(Row<W>{});
    return Neighbours::layer(row, row, row);
  }
};

template <class Neighbours, class W>
using LayerOf = decltype(LayerType<Neighbours, W>::example());

template <class AnyLayer>
WARPDICE_FUNCTION auto total_of(const AnyLayer& before, const AnyLayer& own, const AnyLayer& after) {
  return sum(before.for_after, own.for_own, after.for_before);
}

}  // namespace warpdice::life
