// A GPU cannot read or write an element that is not aligned.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/fail.hpp"

namespace warpdice::runtime {

inline void check_aligned(std::string_view operation, std::string_view role, const void* data, std::size_t width) {
  if (reinterpret_cast<std::uintptr_t>(data) % width != 0) {
    fail("{}: {} must be aligned to its {}-byte elements on a GPU, got address {}", operation, role, width, data);
  }
}

}  // namespace warpdice::runtime
