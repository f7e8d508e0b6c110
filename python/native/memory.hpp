// Arrays as Python hands them over: NumPy's on the host, and Memory on a GPU.
#pragma once

#include <nanobind/ndarray.h>

#include "bindings.hpp"
#include "io/dtype.hpp"
#include "runtime/fail.hpp"
#include "warpdice/span.hpp"

namespace warpdice::python {

/// Elements in a row, of a type that is known at run time.
class Elements {
 public:
  /// From a contiguous NumPy array, or from a Memory, which is then used in the stream of `site`. The GIL must be held
  /// here and in the destructor.
  Elements(nb::handle array, const Device& site);

  [[nodiscard]] io::Dtype type() const { return type_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  template <class T>
  [[nodiscard]] Span<T> as() const {
    if (!io::with_type(type_, [](auto value) { return std::same_as<decltype(value), std::remove_const_t<T>>; })) {
      fail("an array of {} does not go here", io::name_of(type_));
    }
    return {device_, static_cast<T*>(data_), size_};
  }

  /// For tables and cells, which are read on the host.
  template <class T>
  [[nodiscard]] std::span<T> on_host() const {
    if (device_.backend() != Backend::cpu) {
      fail("an array on {} does not go here", device_.name());
    }
    return {as<T>().data(), size_};
  }

  template <class Byte>
  [[nodiscard]] Span<Byte> bytes() const {
    return {device_, static_cast<Byte*>(data_), size_ * io::size_of(type_)};
  }

 private:
  nb::ndarray<nb::ro> on_host_;
  Device device_;
  void* data_ = nullptr;
  std::size_t size_ = 0;
  io::Dtype type_ = io::Dtype::u8;
};

/// Calls visit(float{}) or visit(double{}).
template <class Visitor>
void with_real(io::Dtype type, const Visitor& visit) {
  type == io::Dtype::f32 ? visit(float{}) : visit(double{});
}

}  // namespace warpdice::python
