// NumPy's .npy format.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "io/dtype.hpp"

namespace warpdice::io {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// What precedes the elements of a little-endian array in C order, in version 1.0 of the format.
std::string npy_header(DType dtype, std::span<const std::uint64_t> shape);

/// For any type, such as "|S8".
std::string npy_header(std::string_view type, std::span<const std::uint64_t> shape);

/// A view of a file's numbers, of any type, order and byte order.
class NpyArray {
 public:
  explicit NpyArray(std::string_view file);

  [[nodiscard]] const std::vector<std::uint64_t>& shape() const { return shape_; }
  /// In elements.
  [[nodiscard]] std::uint64_t stride(std::size_t axis) const { return strides_.at(axis); }

  void read(std::uint64_t first, std::uint64_t stride, std::span<double> out) const;

 private:
  std::string_view data_;
  DType dtype_ = DType::u8;
  bool is_swapped_ = false;
  std::vector<std::uint64_t> shape_;
  std::vector<std::uint64_t> strides_;
};

}  // namespace warpdice::io
