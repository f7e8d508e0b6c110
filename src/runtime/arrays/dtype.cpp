#include "warpdice/dtype.hpp"

#include <algorithm>
#include <iterator>

#include "runtime/arrays/elements.hpp"

namespace warpdice {
namespace {

struct Row {
  std::string_view name;
  std::string_view numpy_name;
  std::size_t bytes;
};

/// In the order of DType.
constexpr Row kRows[]{{"f16", "float16", 2}, {"bf16", "bfloat16", 2}, {"f32", "float32", 4}, {"f64", "float64", 8},
                      {"i8", "int8", 1},     {"i16", "int16", 2},     {"i32", "int32", 4},   {"i64", "int64", 8},
                      {"u8", "uint8", 1},    {"u16", "uint16", 2},    {"u32", "uint32", 4},  {"u64", "uint64", 8},
                      {"bool", "bool", 1}};

const Row& row_of(DType dtype) { return kRows[static_cast<std::size_t>(dtype)]; }

}  // namespace

Float16::operator float() const { return runtime::from_half(bits, runtime::kF16); }
BFloat16::operator float() const { return runtime::from_half(bits, runtime::kBf16); }

std::size_t size_of(DType dtype) { return row_of(dtype).bytes; }
bool is_floating(DType dtype) { return row_of(dtype).numpy_name.find("float") != std::string_view::npos; }
bool is_signed(DType dtype) { return is_floating(dtype) || row_of(dtype).name.starts_with('i'); }
std::string_view to_string(DType dtype) { return row_of(dtype).name; }

std::optional<DType> dtype_named(std::string_view name) {
  const Row* const row =
      std::ranges::find_if(kRows, [&](const Row& one) { return one.name == name || one.numpy_name == name; });
  return row == std::end(kRows) ? std::nullopt : std::optional(static_cast<DType>(row - kRows));
}

}  // namespace warpdice
