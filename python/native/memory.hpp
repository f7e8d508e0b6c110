// Arrays as Python hands them over: NumPy's on the host, and Memory on a GPU.
#pragma once

#include <memory>
#include <span>

#include "bindings.hpp"
#include "runtime/fail.hpp"
#include "warpdice/array_view.hpp"

namespace warpdice::python {

/// An array that Python has handed over. The GIL must be held when one is made or destroyed. A complex array is seen as
/// a real one, with a last axis for the two parts.
class Elements {
 public:
  /// From a NumPy array, or from a tuple of a Memory, a shape, strides and an offset. A Memory is used in the stream of
  /// `device`.
  Elements(nb::handle array, const Device& device);

  [[nodiscard]] const ArrayView& view() const { return view_; }
  [[nodiscard]] DType type() const { return view_.dtype(); }
  [[nodiscard]] std::size_t size() const { return view_.size(); }
  [[nodiscard]] bool is_complex() const { return is_complex_; }

  /// It must be contiguous.
  template <class T>
  [[nodiscard]] Span<T> as() const {
    if ((type() == DType::boolean ? DType::u8 : type()) != kDTypeOf<std::remove_const_t<T>>) {
      fail("an array of {} does not go here", to_string(type()));
    }
    return {view_.device(), static_cast<T*>(contiguous_data()), size()};
  }

  /// For tables and cells, which are read on the host.
  template <class T>
  [[nodiscard]] std::span<T> on_host() const {
    if (view_.device().backend() != Backend::cpu) {
      fail("an array on {} does not go here", view_.device().name());
    }
    return {as<T>().data(), size()};
  }

  template <class Byte>
  [[nodiscard]] Span<Byte> bytes() const {
    return {view_.device(), static_cast<Byte*>(contiguous_data()), size() * size_of(type())};
  }

 private:
  struct ReleaseBuffer {
    void operator()(Py_buffer* buffer) const;
  };

  ArrayView host_view(nb::handle array, const Device& device);
  ArrayView device_view(const nb::tuple& parts, const Device& device);
  [[nodiscard]] void* contiguous_data() const;

  std::unique_ptr<Py_buffer, ReleaseBuffer> buffer_;
  bool is_complex_ = false;
  ArrayView view_;
};

/// Calls visit(float{}) or visit(double{}).
template <class Visitor>
void with_real(DType type, const Visitor& visit) {
  type == DType::f32 ? visit(float{}) : visit(double{});
}

}  // namespace warpdice::python
