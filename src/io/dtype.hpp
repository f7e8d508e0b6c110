// The element types of files.
#pragma once

#include <cstddef>
#include <cstdint>

namespace warpdice::io {

enum class Dtype : std::uint8_t { u32, f32, f64 };

/// Calls visit(T{}) with the C++ type.
template <class Visitor>
auto with_type(Dtype dtype, const Visitor& visit) {
  switch (dtype) {
    case Dtype::u32:
      return visit(std::uint32_t{});
    case Dtype::f32:
      return visit(float{});
    case Dtype::f64:
      break;
  }
  return visit(double{});
}

inline std::size_t size_of(Dtype dtype) {
  return with_type(dtype, [](auto value) { return sizeof value; });
}

}  // namespace warpdice::io
