#include "warpdice/array_view.hpp"

#include <cstdlib>

#include "runtime/arrays/strided.hpp"
#include "runtime/fail.hpp"

namespace warpdice {

void Extents::push_back(std::int64_t value) {
  if (size_ == kMaxRank) {
    fail("an array may have at most {} axes", kMaxRank);
  }
  values_[size_++] = value;
}

Extents row_major_strides(const Extents& shape) {
  Extents strides = shape;
  // It wraps for a shape that is too large, which check_array then refuses.
  std::uint64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = static_cast<std::int64_t>(stride);
    stride *= static_cast<std::uint64_t>(shape[axis]);
  }
  return strides;
}

std::size_t detail::check_array(const void* data, DType dtype, const Extents& shape, const Extents& strides) {
  if (dtype > DType::boolean) {
    fail("ArrayView: the dtype must be one of DType's values, got {}", static_cast<int>(dtype));
  }
  if (strides.size() != shape.size()) {
    fail("ArrayView: there must be a stride for each of the {} axes, got {}", shape.size(), strides.size());
  }
  if (std::ranges::any_of(shape, [](std::int64_t length) { return length < 0; })) {
    fail("ArrayView: no axis may have a negative length, got the shape {}", runtime::to_string(shape));
  }
  if (std::ranges::count(shape, 0) > 0) {
    return 0;
  }
  constexpr __int128_t kMaxElements = __int128_t{1} << 60;
  __int128_t count = 1;
  __int128_t reach = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    count *= shape[axis];
    reach += (strides[axis] < 0 ? -__int128_t{strides[axis]} : strides[axis]) * (shape[axis] - 1);
    if (count >= kMaxElements || reach >= kMaxElements) {
      fail("ArrayView: an array must span fewer than 2^60 elements, got the shape {} and the strides {}",
           runtime::to_string(shape), runtime::to_string(strides));
    }
  }
  if (data == nullptr) {
    fail("ArrayView: an array of the shape {} needs a pointer, got null", runtime::to_string(shape));
  }
  return static_cast<std::size_t>(count);
}

}  // namespace warpdice
