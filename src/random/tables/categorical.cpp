// Builds an alias table by Vose's method (1991), in integers, so that nothing is left over and a weight of zero
// is never drawn.
#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "runtime/fail.hpp"
#include "runtime/interrupt.hpp"
#include "warpdice/tables.hpp"

namespace warpdice {
namespace {

using Mass = __uint128_t;

/// Each weight as a share of the largest, in units of 2^-62.
std::vector<Mass> masses_of(std::span<const double> weights) {
  if (weights.empty() || weights.size() > std::numeric_limits<std::int32_t>::max()) {
    fail("categorical: there must be from 1 to 2^31 - 1 weights, got {}", weights.size());
  }
  for (std::size_t k = 0; k < weights.size(); ++k) {
    if (!std::isfinite(weights[k]) || weights[k] < 0) {
      fail("categorical: p[{}] must be finite and not negative, got {}", k, weights[k]);
    }
  }
  using F = detail::ScalarFormulas<double>;
  const double largest = std::ranges::max(weights);
  if (!F::is_scale(largest)) {
    fail("categorical: the largest weight must be at least {}, got {}", F::kSmallestScale, largest);
  }
  std::vector<Mass> masses;
  masses.reserve(weights.size());
  for (const double weight : weights) {
    runtime::allow_interrupt_at(masses.size());
    masses.push_back(static_cast<std::uint64_t>(F::flush(weight) / largest * 0x1p62));
  }
  return masses;
}

std::vector<detail::AliasColumn> alias_columns(std::vector<Mass> masses) {
  Mass capacity = 0;
  for (Mass& mass : masses) {
    capacity += mass;
    mass *= masses.size();
  }
  std::vector<detail::AliasColumn> columns;
  columns.reserve(masses.size());
  std::vector<std::size_t> short_of_full;
  std::vector<std::size_t> full;
  for (std::size_t k = 0; k < masses.size(); ++k) {
    runtime::allow_interrupt_at(k);
    columns.push_back({.threshold = 0, .alias = k});
    (masses[k] < capacity ? short_of_full : full).push_back(k);
  }
  // The masses average the capacity exactly, so while one is short, another has more.
  for (std::uint64_t step = 0; !short_of_full.empty(); ++step) {
    runtime::allow_interrupt_at(step);
    const std::size_t taker = short_of_full.back();
    const std::size_t giver = full.back();
    short_of_full.pop_back();
    const double share = std::min(static_cast<double>(masses[taker]) / static_cast<double>(capacity), 1 - 0x1p-53);
    columns[taker] = {.threshold = static_cast<std::uint64_t>(share * 0x1p64), .alias = giver};
    masses[giver] -= capacity - masses[taker];
    if (masses[giver] < capacity) {
      full.pop_back();
      short_of_full.push_back(giver);
    }
  }
  return columns;
}

}  // namespace

Categorical::Categorical(const Device& device, std::span<const double> weights)
    : columns_(std::make_shared<Buffer<detail::AliasColumn>>(
          device, Span<const detail::AliasColumn>(alias_columns(masses_of(weights))))) {}

kernel::Categorical Categorical::view() const {
  return kernel::Categorical({columns_->data(), static_cast<std::uint32_t>(columns_->size())});
}

}  // namespace warpdice
