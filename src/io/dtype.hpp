// From a DType to the C++ type of its elements, for the readers and writers of files.
#pragma once

#include <cstdint>

#include "runtime/fail.hpp"
#include "warpdice/dtype.hpp"

namespace warpdice::io {

/// Calls visit(T{}) with the arithmetic type of the elements. A bool is a byte, and half precision has no such type.
template <class Visitor>
auto with_type(DType dtype, const Visitor& visit) {
  switch (dtype) {
    case DType::f32:
      return visit(float{});
    case DType::f64:
      return visit(double{});
    case DType::i8:
      return visit(std::int8_t{});
    case DType::i16:
      return visit(std::int16_t{});
    case DType::i32:
      return visit(std::int32_t{});
    case DType::i64:
      return visit(std::int64_t{});
    case DType::u16:
      return visit(std::uint16_t{});
    case DType::u32:
      return visit(std::uint32_t{});
    case DType::u64:
      return visit(std::uint64_t{});
    case DType::u8:
    case DType::boolean:
      return visit(std::uint8_t{});
    case DType::f16:
    case DType::bf16:
      break;
  }
  fail("an array of {} does not go here", to_string(dtype));
}

}  // namespace warpdice::io
