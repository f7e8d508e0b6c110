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

  [[nodiscard]] WARPDICE_FUNCTION std::uint64_t value_of(std::uint64_t count) const {
    return origin + ((count ^ downwards) - downwards);
  }

  [[nodiscard]] WARPDICE_FUNCTION detail::Pick pick(std::uint8_t cell) const {
    return {value_of(cell), cell != CountTable::kUndecided};
  }
};

template <class Sampler>
CountOrigin origin_of([[maybe_unused]] const detail::Setup<Sampler, double>& setup) {
  if constexpr (Sampler::kMayCountDown) {
    using F = detail::ScalarFormulas<double>;
    const double origin = Sampler::template from_count<F>(setup, 0.0);
    const bool downwards = Sampler::template from_count<F>(setup, 1.0) < origin;
    return {.origin = static_cast<std::uint64_t>(origin), .downwards = downwards ? ~std::uint64_t{0} : 0};
  } else {
    return {};
  }
}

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
