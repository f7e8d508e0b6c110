// When a GPU makes strings by packing.inc, and in how many groups.
#pragma once

#include <algorithm>
#include <cstdint>

#include "random/request.hpp"

namespace warpdice::random {

inline bool is_made_by_packing(const StringRequest& request) {
  // Shorter rows are faster with a work-item each.
  constexpr std::uint64_t kMinPackedWidth = 11;
  const detail::StringShape& shape = request.shape;
  return shape.is_ascii == 0 && shape.by_park_miller == 0 && shape.width >= kMinPackedWidth;
}

/// Any number gives the same strings. Beyond a few for each that a large GPU holds, they only repeat their set-up.
inline std::uint64_t packing_groups(const StringRequest& request, std::uint32_t items) {
  constexpr std::uint64_t kMaxGroups = 8192;
  const std::uint64_t pieces = (request.shape.longest - 1) / (4 * request.shape.letters_in_word) + 1;
  return std::min((request.draws.count - 1) / std::max<std::uint64_t>(items / pieces, 1) + 1, kMaxGroups);
}

}  // namespace warpdice::random
