// A cache of the search that Poisson and binomial make at small means, for fills with one set of parameters.
#pragma once

#include <cstdint>
#include <optional>

#include "random/operands.hpp"

namespace warpdice::random {

/// For each value of a word's leading bits: the count that the search would find, unless that depends on later bits.
struct CountTable {
  static constexpr unsigned kBits = 11;
  static constexpr std::uint8_t kUndecided = 0xff;

  alignas(16) std::uint8_t cell[1U << kBits];
};

/// How a cell's count becomes the value.
struct CountOrigin {
  std::uint64_t origin = 0;
  /// All ones to count down, or else zero.
  std::uint64_t downwards = 0;

  [[nodiscard]] WARPDICE_FUNCTION detail::Pick pick(std::uint8_t cell) const {
    return {origin + ((cell ^ downwards) - downwards), cell != CountTable::kUndecided};
  }
};

struct CountSearch {
  detail::ScalarFormulas<double>::CountSetup setup;
  CountOrigin origin;
};

struct CachedSearch {
  CountTable table;
  CountOrigin origin;
};

/// Returns nothing where there is no search, or too few draws to repay the table.
std::optional<CachedSearch> cached_search(const ElementRequest& request);

}  // namespace warpdice::random
