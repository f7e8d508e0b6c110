// How the threads of the strided driver share a layout, and how one reads and writes a group of elements.
//
// The layout's fastest axis has consecutive draws, and is called a row here. In each step a thread makes a group of
// neighbours in a row, which share their Philox blocks. Its steps make up a strip. The lanes of a warp lie along
// whichever axis is the closest together in the output, so that their stores coalesce.
//
// Nothing here is a call, since a call in the driver's loop would push its values out of registers.
#pragma once

#include <cstdint>

#include "random/cuda/launch.cuh"
#include "random/tiling.hpp"

namespace warpdice::random::cuda {

enum class Walk : std::uint8_t {
  /// The strips of 2^lane_bits threads make up a stretch of one row, and the next threads take the next stretch.
  along_rows,
  /// The same, but the next threads take the next row, as they should for a transposed output.
  along_transposed_rows,
  /// A strip goes from row to row. That suits parameters which all rows share, since a thread sets them up once.
  down_columns,
};

struct RowTiling {
  Walk walk;
  unsigned lane_bits, steps;
  /// A thread's number without its lane is split into two by `inner`, and is too large from `outer` times that on.
  std::uint64_t inner, outer;
  /// For down_columns: the strips that cover the second axis.
  std::uint64_t strips_in_column;
  /// How far a step moves along the row, among the layout's elements, and in each array.
  unsigned column_step;
  std::uint64_t element_step;
  runtime::Offsets step;
};

/// Chooses how threads share the rows. It may reorder the layout's outer axes.
RowTiling tile_rows(ElementRequest& request, Tiling tiling);

/// Its numbers and offsets are those of its first slot.
template <unsigned Parameters>
struct Strip {
  std::uint64_t index, element;
  std::uint64_t out, parameter[Parameters];
  /// The columns that are in the row. Groups are aligned to the draws, so the first slots may come before it.
  int begin, end;
  unsigned steps;
};

template <unsigned Group, unsigned Parameters>
__device__ __forceinline__ Strip<Parameters> strip_of(const ElementRequest& request, const RowTiling& tiling) {
  const runtime::Layout& layout = request.layout;
  const std::uint64_t number = number_in_launch() >> tiling.lane_bits;
  const std::uint64_t lane = number_in_launch() - (number << tiling.lane_bits);
  const std::uint64_t slow = number / tiling.inner;
  const std::uint64_t fast = number - slow * tiling.inner;
  std::uint64_t row = tiling.walk == Walk::along_transposed_rows ? fast : slow;
  std::uint64_t group =
      ((tiling.walk == Walk::along_transposed_rows ? slow : fast) * tiling.steps << tiling.lane_bits) + lane;
  std::uint64_t steps = tiling.steps;
  if (tiling.walk == Walk::down_columns) {
    const std::uint64_t plane = slow / tiling.strips_in_column;
    const std::uint64_t first = (slow - plane * tiling.strips_in_column) * tiling.steps;
    row = plane * layout.size[1] + first;
    group = fast;
    steps = min(steps, layout.size[1] - first);
  }
  const runtime::Offsets at = runtime::locate(&layout, 1, row);
  const std::uint64_t row_index = offset_of(request.draws) + at.of[kIndex];
  const std::uint64_t column = group * Group - row_index % Group;
  const auto room = static_cast<std::int64_t>(layout.size[0] - column);
  constexpr std::int64_t kBeyondAnyStrip = 1 << 30;
  Strip<Parameters> strip{.index = row_index + column,
                          .element = row * layout.size[0] + column,
                          .out = at.of[kOut] + column * layout.stride[kOut][0],
                          .parameter = {},
                          .begin = group == 0 ? static_cast<int>(row_index % Group) : 0,
                          .end = static_cast<int>(min(room, kBeyondAnyStrip)),
                          .steps = slow < tiling.outer && room > 0 ? static_cast<unsigned>(steps) : 0};
#pragma unroll
  for (unsigned k = 0; k < Parameters; ++k) {
    strip.parameter[k] = at.of[kFirstParameter + k] + column * layout.stride[kFirstParameter + k][0];
  }
  return strip;
}

/// Whether each step's group is consecutive elements that can be moved in pieces of 16 bytes, or all at once.
template <unsigned Group>
__device__ __forceinline__ bool is_packed(const void* array, std::uint32_t width, std::uint64_t offset,
                                          std::uint64_t stride, std::uint64_t step) {
  const auto places =
      static_cast<std::uint32_t>((reinterpret_cast<std::uintptr_t>(array) + offset * width) | (step * width));
  return stride == 1 && (places & (Group * width - 1) & 15U) == 0;
}

__device__ __forceinline__ void prefetch(const void* element) {
  asm volatile("prefetch.global.L1 [%0];" ::"l"(__cvta_generic_to_global(element)));
}

template <class Stored, class Input, unsigned Group>
__device__ __forceinline__ void load_group(detail::FixedArray<Input, Group>& values, const void* array,
                                           std::uint64_t offset, std::uint64_t stride, bool packed) {
  struct alignas(16) Vector {
    Stored item[Group];
  };
  const auto* first = static_cast<const Stored*>(array) + static_cast<std::int64_t>(offset);
  __builtin_assume(__isGlobal(first));
  Vector loaded;
  if (packed) {
    loaded = *reinterpret_cast<const Vector*>(first);
  } else if (stride == 0) {
    const Stored shared = *first;
#pragma unroll
    for (Stored& value : loaded.item) {
      value = shared;
    }
  } else {
#pragma unroll
    for (unsigned slot = 0; slot < Group; ++slot, first += static_cast<std::int64_t>(stride)) {
      loaded.item[slot] = *first;
    }
  }
#pragma unroll
  for (unsigned slot = 0; slot < Group; ++slot) {
    values.item[slot] = static_cast<Input>(loaded.item[slot]);
  }
}

template <class Stored, class Value, unsigned Group>
__device__ __forceinline__ void store_group(const detail::FixedArray<Value, Group>& values, void* out,
                                            std::uint64_t offset, std::uint64_t stride, bool packed) {
  Stored* first = static_cast<Stored*>(out) + static_cast<std::int64_t>(offset);
  detail::FixedArray<Stored, Group> narrow;
#pragma unroll
  for (unsigned slot = 0; slot < Group; ++slot) {
    narrow.item[slot] = static_cast<Stored>(values.item[slot]);
  }
  if (packed) {
    store_together(first, narrow);
  } else {
#pragma unroll
    for (unsigned slot = 0; slot < Group; ++slot, first += static_cast<std::int64_t>(stride)) {
      *first = narrow.item[slot];
    }
  }
}

/// Replaces each value with change(slot, value), in a loop that is not unrolled. The values move past the first slot,
/// since an index that is not constant would put them in memory.
template <class T, unsigned Group, class Change>
__device__ __forceinline__ void change_in_turn(detail::FixedArray<T, Group>& values, const Change& change) {
#pragma unroll 1
  for (int slot = 0; slot < int{Group}; ++slot) {
    const T changed = change(slot, values.item[0]);
#pragma unroll
    for (unsigned k = 1; k < Group; ++k) {
      values.item[k - 1] = values.item[k];
    }
    values.item[Group - 1] = changed;
  }
}

}  // namespace warpdice::random::cuda
