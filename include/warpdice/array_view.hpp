// Views of strided arrays, whose type and shape are known at run time, as in DLPack.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <ranges>
#include <type_traits>

#include "warpdice/buffer.hpp"
#include "warpdice/dtype.hpp"
#include "warpdice/span.hpp"

namespace warpdice {

/// A number for each axis of an array: its shape or its strides.
class Extents {
 public:
  static constexpr std::size_t kMaxRank = 64;

  // Only the axes in use are ever written or copied, which keeps small calls cheap.
  // NOLINTBEGIN(modernize-use-equals-default, modernize-use-ranges)
  Extents() {}
  Extents(std::initializer_list<std::int64_t> values) {
    for (const std::int64_t value : values) {
      push_back(value);
    }
  }
  Extents(const Extents& other) : size_(other.size_) { std::copy(other.begin(), other.end(), values_); }

  Extents& operator=(const Extents& other) {
    if (this != &other) {
      size_ = other.size_;
      std::copy(other.begin(), other.end(), values_);
    }
    return *this;
  }

  /// Throws InvalidArgument past kMaxRank axes.
  void push_back(std::int64_t value);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] const std::int64_t* begin() const { return values_; }
  [[nodiscard]] const std::int64_t* end() const { return values_ + size_; }
  std::int64_t operator[](std::size_t axis) const { return values_[axis]; }
  std::int64_t& operator[](std::size_t axis) { return values_[axis]; }

  bool operator==(const Extents& other) const { return std::equal(begin(), end(), other.begin(), other.end()); }
  // NOLINTEND(modernize-use-equals-default, modernize-use-ranges)
 private:
  std::size_t size_ = 0;
  std::int64_t values_[kMaxRank];
};

/// The strides of a contiguous array whose last axis runs fastest.
Extents row_major_strides(const Extents& shape);

namespace detail {

/// Returns the number of elements.
std::size_t check_array(const void* data, DType dtype, const Extents& shape, const Extents& strides);

template <class T, class Void>
concept ElementFor = Element<std::remove_const_t<T>> && std::convertible_to<T*, Void*>;

template <class Range>
using ElementOf = std::remove_reference_t<std::ranges::range_reference_t<Range>>;

}  // namespace detail

/// Use it as ArrayView or ConstArrayView. Work on it runs on its device, in that device's stream.
template <class Void>
class BasicArrayView {
 public:
  /// `data` points to the element whose indices are all 0. Strides count elements, and may be negative or 0.
  BasicArrayView(const Device& device, Void* data, DType dtype, const Extents& shape, const Extents& strides)
      : device_(device),
        data_(data),
        dtype_(dtype),
        size_(detail::check_array(data, dtype, shape, strides)),
        shape_(shape),
        strides_(strides) {}

  /// A contiguous array whose last axis runs fastest.
  BasicArrayView(const Device& device, Void* data, DType dtype, const Extents& shape)
      : BasicArrayView(device, data, dtype, shape, row_major_strides(shape)) {}

  // A Span, a Buffer or a host container is an array of one axis.
  template <detail::ElementFor<Void> T>
  BasicArrayView(const Span<T>& span)
      : BasicArrayView(span.device(), span.data(), kDTypeOf<std::remove_const_t<T>>,
                       {static_cast<std::int64_t>(span.size())}, {1}) {}

  template <detail::ElementFor<Void> T>
  BasicArrayView(Buffer<T>& buffer) : BasicArrayView(buffer.span()) {}

  template <Element T>
    requires std::is_const_v<Void>
  BasicArrayView(const Buffer<T>& buffer) : BasicArrayView(buffer.span()) {}

  template <std::ranges::contiguous_range Range>
    requires detail::ElementFor<detail::ElementOf<Range>, Void>
  BasicArrayView(Range&& range)  // NOLINT(bugprone-forwarding-reference-overload): a view is no range
      : BasicArrayView(Span<detail::ElementOf<Range>>(range)) {}

  template <std::same_as<void> Mutable>
    requires std::is_const_v<Void>
  BasicArrayView(const BasicArrayView<Mutable>& other)
      : BasicArrayView(other.device(), other.data(), other.dtype(), other.shape(), other.strides()) {}

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] Void* data() const { return data_; }
  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] const Extents& shape() const { return shape_; }
  [[nodiscard]] const Extents& strides() const { return strides_; }
  [[nodiscard]] std::size_t rank() const { return shape_.size(); }

  /// The number of elements.
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  Device device_;
  Void* data_;
  DType dtype_;
  std::size_t size_;
  Extents shape_;
  Extents strides_;
};

using ArrayView = BasicArrayView<void>;
using ConstArrayView = BasicArrayView<const void>;

}  // namespace warpdice
