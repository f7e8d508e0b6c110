// Reads .npy, as numpy.lib.format describes it.
#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "io/input.hpp"
#include "io/npy.hpp"
#include "runtime/fail.hpp"

namespace warpdice::io {
namespace {

/// What follows a key of the header's dictionary.
std::string_view value_of(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) {
    fail("its .npy header has no {}", key);
  }
  return trimmed(header.substr(colon + 1));
}

std::vector<std::uint64_t> shape_in(std::string_view tuple) {
  const std::size_t end = tuple.find(')');
  std::vector<std::uint64_t> shape;
  bool is_good = tuple.starts_with('(') && end != std::string_view::npos;
  for (std::string_view rest = is_good ? trimmed(tuple.substr(1, end - 1)) : ""; is_good && !rest.empty();) {
    const auto [stop, error] = std::from_chars(rest.begin(), rest.end(), shape.emplace_back());
    is_good = error == std::errc{};
    rest.remove_prefix(
        std::min(rest.find_first_not_of("L, ", static_cast<std::size_t>(stop - rest.begin())), rest.size()));
  }
  if (!is_good) {
    fail("its .npy header has a shape that is not valid: {}", excerpt(tuple));
  }
  return shape;
}

/// Takes a type such as "i4" or "c16". For a complex one, it returns the type of each part.
std::optional<DType> dtype_coded(std::string_view type) {
  if (type == "c8" || type == "c16") {
    return type == "c8" ? DType::f32 : DType::f64;
  }
  if (type.size() != 2 || type[0] == 'c') {
    return std::nullopt;
  }
  return type == "b1" ? DType::u8 : dtype_named(fmt::format("{}{}", type[0], 8 * (type[1] - '0')));
}

}  // namespace

NpyArray::NpyArray(std::string_view file) {
  constexpr std::size_t kLengthAt = 8;
  const unsigned version = file.size() > kLengthAt + 4 ? static_cast<unsigned char>(file[kNpyMagic.size()]) : 0;
  const std::size_t start = kLengthAt + (version == 1 ? 2 : 4);
  std::uint32_t length = 0;
  if (version > 0) {
    std::memcpy(&length, &file[kLengthAt], start - kLengthAt);
  }
  if (version == 0 || version > 3 || length > file.size() - start) {
    fail("{}", version > 3 ? "its .npy version is later than 3" : "it is cut short within its .npy header");
  }
  const std::string_view header = file.substr(start, length);
  data_ = file.substr(start + length);
  shape_ = shape_in(value_of(header, "shape"));

  const std::string_view described = value_of(header, "descr");
  // The type is in quotes, after a mark of its byte order.
  const std::size_t end = described.size() > 2 ? described.find(described[0], 2) : std::string_view::npos;
  const std::string_view type = end != std::string_view::npos ? described.substr(2, end - 2) : "";
  const std::optional<DType> dtype = dtype_coded(type);
  if (!dtype) {
    fail("its elements must be booleans, integers, or real or complex numbers in f32 or f64, got {}",
         excerpt(described.substr(0, described.find(','))));
  }
  dtype_ = *dtype;
  is_complex_ = type.starts_with('c');
  is_swapped_ = described[1] == '>';

  const std::string_view order = value_of(header, "fortran_order");
  const bool is_fortran = order.starts_with("True");
  if (!is_fortran && !order.starts_with("False")) {
    fail("its .npy header must have True or False as fortran_order, got {}", excerpt(order.substr(0, order.find(','))));
  }
  auto bytes = static_cast<double>(size_of(dtype_) * (is_complex_ ? 2 : 1));
  strides_.resize(shape_.size());
  for (std::uint64_t stride = 1, k = 0; k < shape_.size(); ++k) {
    const std::size_t axis = is_fortran ? k : shape_.size() - 1 - k;
    strides_[axis] = stride;
    stride *= shape_[axis];
    bytes *= static_cast<double>(shape_[axis]);
  }
  if (bytes != static_cast<double>(data_.size())) {
    fail("its shape needs {:.0f} bytes, and it has {}{}", bytes, data_.size(),
         bytes > static_cast<double>(data_.size()) ? ": it is cut short" : "");
  }
}

template <class T>
double NpyArray::number_at(std::uint64_t index) const {
  std::array<char, sizeof(T)> bytes{};
  std::memcpy(bytes.data(), &data_[index * sizeof(T)], sizeof(T));
  if (is_swapped_) {
    std::ranges::reverse(bytes);
  }
  return static_cast<double>(std::bit_cast<T>(bytes));
}

void NpyArray::read(std::uint64_t first, std::uint64_t stride, std::span<double> out) const {
  if (is_complex_) {
    fail("its elements must be real numbers, got complex ones");
  }
  with_type(dtype_, [&]<class T>(T) {
    for (std::size_t k = 0; k < out.size(); ++k) {
      out[k] = number_at<T>(first + k * stride);
    }
  });
}

void NpyArray::read(std::uint64_t first, std::uint64_t stride, std::span<std::complex<double>> out) const {
  if (!is_complex_) {
    fail("its elements must be complex numbers, got real ones");
  }
  with_type(dtype_, [&]<class T>(T) {
    for (std::size_t k = 0; k < out.size(); ++k) {
      const std::uint64_t index = 2 * (first + k * stride);
      out[k] = {number_at<T>(index), number_at<T>(index + 1)};
    }
  });
}

}  // namespace warpdice::io
