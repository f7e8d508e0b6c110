// NumPy's .npy format.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "io/dtype.hpp"

namespace warpdice::io {

/// What precedes the elements of a little-endian array in C order, in version 1.0 of the format.
std::string npy_header(Dtype dtype, std::span<const std::uint64_t> shape);

/// For any type, such as "|S8".
std::string npy_header(std::string_view type, std::span<const std::uint64_t> shape);

}  // namespace warpdice::io
