// How a GPU divides a permutation between the two methods of shuffle.inc.
#pragma once

#include <algorithm>
#include <cstdint>

namespace warpdice::random {

/// How many of a row's elements are shuffled by lists, which keep a GPU busy where insertion would not.
constexpr std::uint64_t listed_elements(std::uint64_t size) {
  constexpr std::uint64_t kMaxListedRow = 1U << 19;
  constexpr std::uint64_t kListedStart = 1U << 18;
  return size <= kMaxListedRow ? size : kListedStart;
}

/// Calls insert(first, end) for each launch that inserts these elements. An element that comes late has to pass those
/// that overtook it, so a launch multiplies the row's length by a few at most.
void for_insertions(std::uint64_t first, std::uint64_t end, const auto& insert) {
  constexpr std::uint64_t kMaxGrowth = 4;
  for (; first < end; first *= kMaxGrowth) {
    insert(first, std::min(first * kMaxGrowth, end));
  }
}

}  // namespace warpdice::random
