// One generation of some layers of a dense grid.
#pragma once

#include "warpdice/kernel/detail/config.hpp"

namespace warpdice::life {

/// A row of a grid is a multiple of so many words. Bits past its last cell are zero.
constexpr unsigned kPitchUnit = 2;

/// Words are in the order of z, plane, y and x. The input does not overlap the output.
struct Slab {
  const unsigned* from;
  unsigned* to;
  /// The living cells of the layers on either side.
  const unsigned* before;
  const unsigned* after;
  /// The length is in cells.
  unsigned width;
  /// The number of words in a row.
  unsigned pitch;
  unsigned rows, layers;
  /// Whether x and y are those of a torus.
  bool wraps;
};

// A GPU's thread takes a strip: kPitchUnit words of some rows.
constexpr unsigned kStripRows = 4;
constexpr unsigned kStripThreads = 128;

WARPDICE_FUNCTION unsigned strips_of(const Slab& slab, unsigned strip_rows) {
  return slab.pitch / kPitchUnit * ((slab.rows + strip_rows - 1) / strip_rows);
}

WARPDICE_FUNCTION unsigned blocks_in_layer(const Slab& slab, unsigned strip_rows) {
  return (strips_of(slab, strip_rows) + kStripThreads - 1) / kStripThreads;
}

}  // namespace warpdice::life
