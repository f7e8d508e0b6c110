// Arrays that last for one call.
#pragma once

#include <cstddef>

#include "warpdice/array_view.hpp"

namespace warpdice::runtime {

/// A contiguous array. On CUDA it is allocated and freed in the order of the stream, so that nothing waits for it and a
/// graph can capture it.
class Temporary {
 public:
  Temporary(const Device& device, DType dtype, const Extents& shape);
  ~Temporary();
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;

  [[nodiscard]] const ArrayView& view() const { return view_; }

  template <class T>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(view_.data());
  }

 private:
  std::size_t bytes_;
  Buffer<std::byte> plain_;
  ArrayView view_;
};

}  // namespace warpdice::runtime
