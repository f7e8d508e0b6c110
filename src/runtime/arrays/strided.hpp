// The host's work on strided arrays: broadcasting, simplifying their axes, and copying between them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "runtime/arrays/elements.hpp"
#include "warpdice/array_view.hpp"

namespace warpdice::runtime {

/// As Python writes a shape, such as "(2, 3)".
std::string to_string(const Extents& shape);

/// The array's strides once it is broadcast to the shape by NumPy's rules, if it can be.
std::optional<Extents> broadcast_strides(const ConstArrayView& array, const Extents& shape);

bool is_contiguous(const ConstArrayView& array);

/// Whether the ranges of addresses that the two arrays span have a byte in common.
bool may_overlap(const ConstArrayView& a, const ConstArrayView& b);

/// Whether two of its indices may lead to one element. It is false where the axes nest, as they do in any slice.
bool may_overlap_itself(const ConstArrayView& array);

/// The address of the element at an offset from locate().
template <class Void>
Void* advanced(Void* data, DType dtype, std::uint64_t offset) {
  using Byte = std::conditional_t<std::is_const_v<Void>, const char, char>;
  return data == nullptr ? data : static_cast<Byte*>(data) + static_cast<std::int64_t>(offset * size_of(dtype));
}

/// The axes that several arrays of one shape share. The shape must have at least one element.
class Axes {
 public:
  /// Every array starts with strides of 0.
  explicit Axes(const Extents& shape);

  void set_strides(std::size_t array, const Extents& strides);

  /// Orders the axes by one array's strides, drops those of length 1, and joins those that every array allows.
  void simplify(std::size_t leading_array);

  using Visitor = std::function<void(const Layout& layout, const Offsets& start, std::uint64_t count)>;

  /// Covers all elements with layouts of up to `max_rank` axes. Where one would have more than `max_count` elements,
  /// its slowest axis is cut into pieces.
  void for_each_layout(std::size_t max_rank, std::uint64_t max_count, const Visitor& visit) const;

 private:
  struct Axis {
    std::uint64_t size;
    Offsets stride;
  };

  std::size_t rank_;
  Axis axes_[Extents::kMaxRank];
};

/// Calls visit(offset, length, done) for each stretch along the fastest axis, among `count` elements from `first` on.
/// The offset is in one array, and `done` elements come before the stretch.
template <class Visitor>
void for_each_stretch(const Layout& layout, std::size_t array, std::uint64_t first, std::uint64_t count,
                      const Visitor& visit) {
  std::uint64_t index[kMaxAxes] = {};
  std::uint64_t offset = 0;
  for (std::size_t axis = 0; axis < layout.rank; ++axis) {
    index[axis] = first % layout.size[axis];
    first /= layout.size[axis];
    offset += index[axis] * layout.stride[array][axis];
  }
  for (std::uint64_t done = 0; done < count;) {
    const std::uint64_t length = std::min(count - done, layout.size[0] - index[0]);
    visit(offset, length, done);
    done += length;
    offset -= index[0] * layout.stride[array][0];
    index[0] = 0;
    for (std::size_t axis = 1; axis < layout.rank; ++axis) {
      offset += layout.stride[array][axis];
      if (++index[axis] < layout.size[axis]) {
        break;
      }
      offset -= index[axis] * layout.stride[array][axis];
      index[axis] = 0;
    }
  }
}

/// Broadcasts `from` to `to`, on their common device and in the stream of `to`, and converts as a C++ cast does.
/// Half-precision results are kept within the support.
void convert(const ConstArrayView& from, const ArrayView& to, Support support = {});

namespace cuda {
void convert(const Device& device, const Conversion& conversion, const void* from, void* to);
}

}  // namespace warpdice::runtime
