// The dense step on a GPU. A thread takes a few words of a few rows, and follows them through the layers, so that it
// works out each layer's sums once and keeps them in registers.
#pragma once

#include "rules.hpp"
#include "slab.hpp"
#include "words.cuh"

namespace warpdice::life {

/// Where a thread's words lie in a row, and how it meets the row's ends. That is by products, since the multiplier has
/// nothing else to do here, and the logic unit is the limit.
template <unsigned Size>
struct Column {
  unsigned first, west, east;
  /// Moves the cell to the west of the first word to bit 31, or is zero.
  unsigned west_factor;
  unsigned east_factor;
  /// Puts the row's first cell just past its last.
  Words<Size> wrap_factor;
  Words<Size> inside;

  __device__ __forceinline__ Column(const Slab& slab, unsigned column) : first(column * Size) {
    const bool is_last = (first + Size) * 32 >= slab.width;
    west = first > 0 ? first - 1 : (slab.width - 1) / 32;
    east = is_last ? 0 : first + Size;
    west_factor = first > 0 ? 1 : slab.wraps ? 1U << (31 - (slab.width - 1) % 32) : 0;
    east_factor = !is_last || slab.wraps ? 1 : 0;
    wrap_factor = Words<Size>::each(
        [&](unsigned k) { return slab.wraps && first + k == slab.width / 32 ? 1U << slab.width % 32 : 0; });
    inside = Words<Size>::each([&](unsigned k) {
      return first + k < slab.width / 32 ? ~0U : first + k == slab.width / 32 ? (1U << slab.width % 32) - 1 : 0;
    });
  }

  /// `exists` is 0 for a row past a dead boundary, or else 1. A plain grid is a torus whose rows are whole.
  template <bool IsPlain>
  __device__ __forceinline__ Row<Words<Size>> load(const unsigned* row, unsigned exists) const {
    Words<Size> own = Words<Size>::load(row + first);
    unsigned before = __ldg(row + west);
    unsigned after = __ldg(row + east);
    if constexpr (!IsPlain) {
      before *= west_factor * exists;
      own = Words<Size>::each([&](unsigned k) { return own.word[k] * exists + after * wrap_factor.word[k]; });
      after *= east_factor * exists;
    }
    return {Words<Size>::each([&](unsigned k) {
              return __funnelshift_l(k > 0 ? own.word[(k + Size - 1) % Size] : before, own.word[k], 1);
            }),
            own, Words<Size>::each([&](unsigned k) {
              return __funnelshift_r(own.word[k], k + 1 < Size ? own.word[(k + 1) % Size] : after, 1);
            })};
  }
};

/// The shape of the strip that a thread takes, tuned on an H100.
template <unsigned Rows, bool IsPlain>
struct StripShape {
  static constexpr unsigned kWords = kPitchUnit;
  static constexpr unsigned kRows = Rows;
  static constexpr bool kIsPlain = IsPlain;
};

constexpr unsigned kResidentBlocks = 3;
/// Layers to prefetch ahead. With decay, a thread has enough loads in flight without.
constexpr unsigned kAhead = 3;

template <class Neighbours, class Shape>
struct Strip {
  using W = Words<Shape::kWords>;
  static constexpr unsigned kRows = Shape::kRows;

  struct Layers {
    LayerOf<Neighbours, W> of_row[kRows];
  };

  Column<Shape::kWords> column;
  unsigned pitch;
  /// The offsets of the first row, and of those on either side of the strip.
  unsigned first, south, north;
  unsigned has_south, has_north;

  /// The last strip moves back to fit. Two threads then write the same values to a few words.
  __device__ __forceinline__ Strip(const Slab& slab, unsigned place)
      : column(slab, place % (slab.pitch / Shape::kWords)), pitch(slab.pitch) {
    const unsigned y = min(place / (pitch / Shape::kWords) * kRows, slab.rows - kRows);
    first = y * pitch;
    south = (y > 0 ? y - 1 : slab.rows - 1) * pitch;
    north = y + kRows < slab.rows ? (y + kRows) * pitch : 0;
    has_south = y > 0 || slab.wraps ? 1 : 0;
    has_north = y + kRows < slab.rows || slab.wraps ? 1 : 0;
  }

  __device__ __forceinline__ Layers load(const unsigned* plane) const {
    const auto row_at = [&](const unsigned* row, unsigned exists) {
      return Neighbours::row(column.template load<Shape::kIsPlain>(row, exists));
    };
    auto lower = row_at(plane + south, has_south);
    auto middle = row_at(plane + first, 1);
    Layers layers;
#pragma unroll
    for (unsigned k = 0; k < kRows; ++k) {
      const auto upper = k + 1 < kRows ? row_at(plane + first + (k + 1) * pitch, 1) : row_at(plane + north, has_north);
      layers.of_row[k] = Neighbours::layer(lower, middle, upper);
      lower = middle;
      middle = upper;
    }
    return layers;
  }

  /// Starts these rows of a plane on their way to the second-level cache.
  __device__ __forceinline__ void prefetch(const unsigned* plane) const {
    // A sector has eight words, so neighbours can share the rows out.
    constexpr unsigned kSharers = 8 / Shape::kWords;
#pragma unroll
    for (unsigned k = 0; k < kRows; k += kSharers) {
      const unsigned row = min(k + column.first / Shape::kWords % kSharers, kRows - 1);
      asm volatile("prefetch.global.L2 [%0];" ::"l"(plane + first + column.first + row * pitch));
    }
  }
};

/// A block takes `depth` layers.
template <class Neighbours, class Shape, class AnyRule>
__device__ __forceinline__ void step_slab(const Slab& slab, const AnyRule& rule, unsigned depth) {
  using W = Words<Shape::kWords>;
  const unsigned in_layer = blocks_in_layer(slab, Shape::kRows);
  const unsigned place = blockIdx.x % in_layer * kStripThreads + threadIdx.x;
  if (place >= strips_of(slab, Shape::kRows)) {
    return;
  }
  const Strip<Neighbours, Shape> strip(slab, place);
  const unsigned first = blockIdx.x / in_layer * depth;
  const unsigned end = min(first + depth, slab.layers);
  const unsigned planes = planes_for(rule.states);
  const unsigned long long plane_size = strip.pitch * slab.rows;
  const unsigned long long layer_size = plane_size * planes;
  const unsigned* __restrict__ from = slab.from + first * layer_size;
  unsigned* __restrict__ to = slab.to + first * layer_size;

  auto before = strip.load(first > 0 ? from - layer_size : slab.before);
  auto own = strip.load(from);
  // After three, the sums are back in the registers that they started in.
#pragma unroll 3
  for (unsigned z = first; z < end; ++z, from += layer_size, to += layer_size) {
    if (planes == 1 && z + kAhead < end) {
      strip.prefetch(from + kAhead * layer_size);
    }
    const auto after = strip.load(z + 1 < slab.layers ? from + layer_size : slab.after);
#pragma unroll
    for (unsigned k = 0; k < Shape::kRows; ++k) {
      const auto at = [&](auto* layer, unsigned plane) {
        return layer + plane * plane_size + (strip.first + strip.column.first) + k * strip.pitch;
      };
      apply_rule(
          rule, own.of_row[k].alive, total_of(before.of_row[k], own.of_row[k], after.of_row[k]),
          [&](unsigned plane) { return W::load(at(from, plane)); },
          [&](unsigned plane, const W& words) {
            *reinterpret_cast<W*>(at(to, plane)) = Shape::kIsPlain ? words : words & strip.column.inside;
          });
    }
    before = own;
    own = after;
  }
}

}  // namespace warpdice::life
