// Which draws a fill makes, and where they go.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "warpdice/kernel/detail/config.hpp"

namespace warpdice::random {

/// Draws `offset` to `offset + count` of a seed and stream, and where they go. T is void if the type is known only at
/// run time.
template <class T>
struct Draws {
  T* out;
  std::uint64_t count;
  std::uint64_t seed = 0;
  std::uint64_t stream = 0;
  std::uint64_t offset = 0;
  /// If not null, this number in device memory is added to the offset.
  const std::uint64_t* device_offset = nullptr;
  /// For raw words only, of which a stream has 2^66: bits 64 and 65 of the offset.
  std::uint32_t quarter = 0;
  /// If T is void: the bytes of an element.
  std::uint32_t width = 0;
  /// For CUDA only. If not null, these numbers in device memory replace the seed and the stream.
  const std::uint64_t* device_seed = nullptr;
  const std::uint64_t* device_stream = nullptr;
};

template <class T>
bool has_device_key(const Draws<T>& draws) {
  return draws.device_seed != nullptr || draws.device_stream != nullptr;
}

template <class T>
WARPDICE_FUNCTION std::size_t width_of(const Draws<T>& draws) {
  if constexpr (std::is_void_v<T>) {
    return draws.width;
  } else {
    return sizeof(T);
  }
}

/// The number of the Philox block that holds a group of four raw words.
WARPDICE_FUNCTION std::uint64_t block_number(const Draws<std::uint32_t>& draws, std::uint64_t group) {
  return group | (std::uint64_t{draws.quarter} << 62);
}

/// Calls visit(T{}) with the unsigned type of that many bytes.
WARPDICE_ANY_CALLER
template <class Visitor>
WARPDICE_FUNCTION void with_width(std::uint32_t width, const Visitor& visit) {
  if (width == 8) {
    visit(std::uint64_t{});
  } else if (width == 4) {
    visit(std::uint32_t{});
  } else if (width == 2) {
    visit(std::uint16_t{});
  } else {
    visit(std::uint8_t{});
  }
}

template <class T>
Draws<T> typed(const Draws<void>& draws) {
  return {static_cast<T*>(draws.out), draws.count, draws.seed,  draws.stream,      draws.offset,
          draws.device_offset,        0,           draws.width, draws.device_seed, draws.device_stream};
}

}  // namespace warpdice::random
