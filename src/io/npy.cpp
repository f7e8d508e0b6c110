#include "io/npy.hpp"

#include <fmt/format.h>

#include <bit>

namespace warpdice::io {

static_assert(std::endian::native == std::endian::little, "elements are written as they lie in memory");

std::string npy_header(DType dtype, std::span<const std::uint64_t> shape) {
  if (dtype == DType::bf16) {
    fail("a .npy file cannot hold bf16; write .bin, .csv or .json");
  }
  return npy_header(fmt::format("<{}{}", to_string(dtype).front(), size_of(dtype)), shape);
}

std::string npy_header(std::string_view type, std::span<const std::uint64_t> shape) {
  constexpr std::string_view kMagicAndVersion{"\x93NUMPY\x01\x00", 8};
  constexpr std::size_t kLengthBytes = 2;
  constexpr std::size_t kAlignment = 64;

  std::string extents;
  for (const std::uint64_t extent : shape) {
    extents += fmt::format("{}{}", extents.empty() ? "" : ", ", extent);
  }
  std::string dictionary = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", type, extents,
                                       shape.size() == 1 ? "," : "");
  const std::size_t unpadded = kMagicAndVersion.size() + kLengthBytes + dictionary.size() + 1;
  dictionary.append((kAlignment - unpadded % kAlignment) % kAlignment, ' ').push_back('\n');

  std::string header(kMagicAndVersion);
  header.push_back(static_cast<char>(dictionary.size() % 256));
  header.push_back(static_cast<char>(dictionary.size() / 256));
  return header + dictionary;
}

}  // namespace warpdice::io
