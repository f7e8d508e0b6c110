// How the back ends find an element of each array of a call, and its draw.
#pragma once

#include <cstdint>

#include "runtime/arrays/elements.hpp"
#include "warpdice/kernel/detail/prepared.hpp"

namespace warpdice::tensors {

using runtime::Offsets;
using std::uint32_t;
using std::uint64_t;

/// The arrays of a Layout. kIndex gives the draw, kPlace the element's number in error messages, and kRow the number of
/// a categorical draw's row.
enum Array : std::uint8_t { kOut, kInput, kIndex, kSeeds, kStreams, kOffsets, kPlace, kRow };

/// The part of a call's elements that one Layout covers, which is nearly always all of them.
struct Grid {
  runtime::Layout layout;
  Offsets start;
  uint64_t count;

  /// Elements are numbered through the axes from `first_axis` on.
  [[nodiscard]] WARPDICE_FUNCTION Offsets locate(uint64_t element, uint32_t first_axis = 0) const {
    Offsets at = runtime::locate(&layout, first_axis, element);
    WARPDICE_UNROLL
    for (uint32_t array = 0; array <= kRow; ++array) {
      at.of[array] += start.of[array];
    }
    return at;
  }

  /// So many elements further along the fastest axis.
  [[nodiscard]] WARPDICE_FUNCTION Offsets along(Offsets at, uint64_t steps) const {
    WARPDICE_UNROLL
    for (uint32_t array = 0; array <= kRow; ++array) {
      at.of[array] += steps * step(array);
    }
    return at;
  }

  [[nodiscard]] WARPDICE_FUNCTION uint64_t length() const { return layout.size[0]; }
  [[nodiscard]] WARPDICE_FUNCTION uint64_t step(uint32_t array) const { return layout.stride[array][0]; }
};

/// A DrawIndex without its strides. An array is null where there is none.
struct Keys {
  uint64_t seed, stream, offset;
  const uint64_t *seeds, *streams, *offsets;

  [[nodiscard]] WARPDICE_FUNCTION detail::DrawPlace place(const Offsets& at) const {
    return {seeds != nullptr ? seeds[static_cast<std::int64_t>(at.of[kSeeds])] : seed,
            streams != nullptr ? streams[static_cast<std::int64_t>(at.of[kStreams])] : stream,
            offset + at.of[kIndex] + (offsets != nullptr ? offsets[static_cast<std::int64_t>(at.of[kOffsets])] : 0)};
  }

  /// Whether the arrays change along the grid's fastest axis.
  [[nodiscard]] WARPDICE_FUNCTION bool vary_along(const Grid& grid) const {
    return grid.length() > 1 && (grid.step(kSeeds) | grid.step(kStreams) | grid.step(kOffsets)) != 0;
  }
};

template <class T>
WARPDICE_FUNCTION T* element_at(T* array, uint64_t offset) {
  return array + static_cast<std::int64_t>(offset);
}

}  // namespace warpdice::tensors
