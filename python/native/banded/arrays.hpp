// Strided arrays of real or complex numbers, and the copies that a solve makes of those it cannot use in place.
#pragma once

#include <complex>
#include <list>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/arrays/temporary.hpp"
#include "warpdice/array_view.hpp"

namespace warpdice::python::banded {

/// A complex number is two parts of one type.
struct EntryType {
  DType part;
  bool is_complex;

  bool operator==(const EntryType&) const = default;
  [[nodiscard]] std::size_t bytes() const { return size_of(part) * (is_complex ? 2 : 1); }
};

/// Calls `visit` with a value of the type, whose parts must be f32 or f64.
template <class Visitor>
void with_entry(EntryType type, const Visitor& visit) {
  if (type.is_complex) {
    type.part == DType::f32 ? visit(std::complex<float>{}) : visit(std::complex<double>{});
  } else {
    type.part == DType::f32 ? visit(float{}) : visit(double{});
  }
}

/// Like an ArrayView, but it may be complex. On the host, its parts are f32 or f64.
struct Array {
  Device device;
  void* data;
  EntryType type;
  Extents shape, strides;
  /// What errors call it.
  std::string_view name{};

  /// A complex array gets a last axis for its two parts.
  [[nodiscard]] ArrayView parts() const;

  template <class T>
  [[nodiscard]] Span<T> first(std::size_t count) const {
    return {device, static_cast<T*>(data), count};
  }
};

std::size_t count_of(const Extents& shape);

/// The axes from the smallest stride to the largest. Those with a stride of 0 come last.
Extents order_of(const Extents& strides);

/// The strides of an array without gaps, whose axes run from fast to slow in this order. An axis of length 1 gets 0.
Extents dense_strides(const Extents& shape, const Extents& order);
Extents dense_strides(const Extents& shape);

/// Whether it has no gaps and no negative strides. Its axes of length 1 must have the stride 0.
bool is_dense(const Array& array);

/// The temporary arrays of one call on a device. Only what comes from the host can make it wait for a GPU.
class Staging {
 public:
  explicit Staging(const Device& device) : device_(device) {}

  /// The strides must be dense.
  Array allocate(EntryType type, const Extents& shape, const Extents& strides);

  /// Moves those that are on the host to the device, if that is a GPU. They get this type on the way.
  void upload(std::span<Array> arrays, EntryType type);

  /// Converts `from`, and repeats it along its strides of 0. Throws if a number is too small for f32, since to round it
  /// away would change the system.
  void copy(const Array& from, const Array& to);

  void fill_with_zeros(const Array& to);

 private:
  void upload_whole(Array& array, EntryType type);

  Device device_;
  std::list<runtime::Temporary> temporaries_;
  /// What has been queued for upload.
  std::list<std::vector<std::byte>> packets_;
  /// A zero of f32 on the device, once one is needed.
  void* zero_ = nullptr;
};

}  // namespace warpdice::python::banded
