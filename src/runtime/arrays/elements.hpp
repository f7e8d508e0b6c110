// elements.inc, for C++ and CUDA.
#pragma once

#include <cstdint>
#include <type_traits>

#include "warpdice/dtype.hpp"
#include "warpdice/kernel/detail/scalar_ops.hpp"

namespace warpdice::runtime {

using std::int64_t;
using std::uint32_t;
using std::uint64_t;

WARPDICE_FUNCTION uint32_t float_bits(float value) { return detail::as_word(value); }
WARPDICE_FUNCTION float float_of_bits(uint32_t bits) { return detail::as_real(bits); }

#define WARPDICE_HAS_F64
#if defined(__CUDA_ARCH__)
#define WARPDICE_LOOP_OVER_AXES _Pragma("unroll 1")
#else
#define WARPDICE_LOOP_OVER_AXES
#endif
#include "runtime/arrays/elements.inc"

constexpr WARPDICE_FUNCTION uint32_t code_of(DType dtype) { return static_cast<uint32_t>(dtype); }
static_assert(code_of(DType::f16) == kF16 && code_of(DType::f64) == kF64 && code_of(DType::i64) == kI64 &&
              code_of(DType::u8) == kU8 && code_of(DType::boolean) == kBool);

/// Loads an element of any type as a float, a double or an int64_t.
template <class T>
WARPDICE_FUNCTION T load_as(const void* array, DType dtype, uint64_t offset) {
  if constexpr (std::is_same_v<T, float>) {
    return load_f32(array, code_of(dtype), offset);
  } else if constexpr (std::is_same_v<T, double>) {
    return load_f64(array, code_of(dtype), offset);
  } else {
    return load_i64(array, code_of(dtype), offset);
  }
}

}  // namespace warpdice::runtime
