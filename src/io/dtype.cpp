#include "io/dtype.hpp"

#include <type_traits>

namespace warpdice::io {

std::string name_of(Dtype dtype) {
  const bool is_signed = with_type(dtype, []<class T>(T) { return std::is_signed_v<T>; });
  return (is_real(dtype) ? 'f' : is_signed ? 'i' : 'u') + std::to_string(8 * size_of(dtype));
}

std::optional<Dtype> dtype_named(std::string_view name) {
  for (int number = 0; number <= static_cast<int>(Dtype::u64); ++number) {
    const auto dtype = static_cast<Dtype>(number);
    const std::string ours = name_of(dtype);
    const std::string numpys = (is_real(dtype) ? "float" : ours.starts_with('i') ? "int" : "uint") + ours.substr(1);
    if (name == ours || name == numpys) {
      return dtype;
    }
  }
  return std::nullopt;
}

}  // namespace warpdice::io
