// The search that Poisson and binomial make at small means, as a table that is small enough for SIMD registers.
#pragma once

#include <cstdint>
#include <optional>

#include "random/operands.hpp"
#include "random/tables/count_table.hpp"

namespace warpdice::random::cpu {

/// The distribution function in units of 2^-32. A word's count is the number of edges that its upper half reaches.
struct CountEdges {
  static constexpr unsigned kLevels = 6;
  /// For a word beyond the last edge, which fewer than one in a million are, or one too near an edge.
  static constexpr std::uint32_t kUndecided = (1U << kLevels) - 1;
  /// An upper half is too near an edge if it is less than this above it.
  static constexpr std::uint32_t kClearance = 2;

  /// The least upper half that has each count. The first is 0, and is no edge.
  std::uint32_t start[kUndecided + 1];
  CountOrigin origin;
};

/// Returns nothing where there is no search, or too few draws to repay the table.
std::optional<CountEdges> count_edges(const ElementRequest& request);

}  // namespace warpdice::random::cpu
