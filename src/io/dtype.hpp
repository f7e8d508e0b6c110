// The element types of files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

namespace warpdice::io {

enum class Dtype : std::uint8_t { f32, f64, i8, i16, i32, i64, u8, u16, u32, u64 };

/// From "f32", or NumPy's "float32", and their like.
std::optional<Dtype> dtype_named(std::string_view name);

/// Such as "f32".
std::string name_of(Dtype dtype);

/// Calls visit(T{}) with the C++ type.
template <class Visitor, std::size_t Index = 0>
auto with_type(Dtype dtype, const Visitor& visit) {
  using Types = std::tuple<float, double, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                           std::uint16_t, std::uint32_t, std::uint64_t>;
  if constexpr (Index + 1 < std::tuple_size_v<Types>) {
    if (static_cast<std::size_t>(dtype) != Index) {
      return with_type<Visitor, Index + 1>(dtype, visit);
    }
  }
  return visit(std::tuple_element_t<Index, Types>{});
}

inline bool is_real(Dtype dtype) { return dtype == Dtype::f32 || dtype == Dtype::f64; }

inline std::size_t size_of(Dtype dtype) {
  return with_type(dtype, [](auto value) { return sizeof value; });
}

}  // namespace warpdice::io
