// The element types of arrays.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace warpdice {

enum class DType : std::uint8_t { f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64, boolean };

/// Storage for an IEEE 754 half-precision number. It has the layout of CUDA's __half.
struct Float16 {
  std::uint16_t bits;
  explicit operator float() const;
};

/// Storage for a bfloat16 number. It has the layout of CUDA's __nv_bfloat16.
struct BFloat16 {
  std::uint16_t bits;
  explicit operator float() const;
};

/// A C++ type that has a DType.
template <class T>
concept Element = std::same_as<T, Float16> || std::same_as<T, BFloat16> || std::same_as<T, float> ||
                  std::same_as<T, double> || (std::integral<T> && sizeof(T) <= 8);

template <Element T>
inline constexpr DType kDTypeOf =
    std::same_as<T, Float16>    ? DType::f16
    : std::same_as<T, BFloat16> ? DType::bf16
    : std::same_as<T, float>    ? DType::f32
    : std::same_as<T, double>   ? DType::f64
    : std::same_as<T, bool>     ? DType::boolean
                                : static_cast<DType>(static_cast<int>(std::signed_integral<T> ? DType::i8 : DType::u8) +
                                                     std::countr_zero(sizeof(T)));

/// The size of an element in bytes.
std::size_t size_of(DType dtype);

bool is_floating(DType dtype);
bool is_signed(DType dtype);

/// The short name, such as "f32" or "bool".
std::string_view to_string(DType dtype);

/// Takes a short name, or NumPy's, such as "float32".
std::optional<DType> dtype_named(std::string_view name);

}  // namespace warpdice
