// NumPy's .npy format.
#pragma once

#include <complex>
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
  [[nodiscard]] bool is_complex() const { return is_complex_; }

  /// Each throws if the elements are of the other kind.
  void read(std::uint64_t first, std::uint64_t stride, std::span<double> out) const;
  void read(std::uint64_t first, std::uint64_t stride, std::span<std::complex<double>> out) const;

 private:
  /// Counts real numbers, of which a complex element has two.
  template <class T>
  [[nodiscard]] double number_at(std::uint64_t index) const;

  std::string_view data_;
  /// The type of an element, or of each part of a complex one.
  DType dtype_ = DType::u8;
  bool is_complex_ = false;
  bool is_swapped_ = false;
  std::vector<std::uint64_t> shape_;
  std::vector<std::uint64_t> strides_;
};

}  // namespace warpdice::io
