// Richardson's extrapolation from grids whose spacing halves, with its error.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "warpdice/pricing.hpp"

namespace warpdice::pricing::one_asset {

/// The grids that an estimate rests on.
inline constexpr std::uint32_t kGrids = 4;

/// From the last kGrids values, of which the last is the finest. An exercise boundary makes convergence uneven, so two
/// extrapolations can agree by accident. The error therefore also counts the pair before them, and the correction.
inline Estimate extrapolated(std::span<const double> values) {
  values = values.last(kGrids);
  const auto limit = [&](std::size_t k) { return values[k] + (values[k] - values[k - 1]) / 3; };
  return {limit(3), std::max({1.5 * std::abs(limit(3) - limit(2)), std::abs(limit(2) - limit(1)) / 4,
                              std::abs(limit(3) - values[3]) / 4})};
}

/// A derivative may converge at only first order, and unevenly, so its error counts the last changes in full.
inline Estimate extrapolated_greek(std::span<const double> values) {
  values = values.last(kGrids);
  const Estimate estimate = extrapolated(values);
  return {estimate.value,
          std::max({estimate.standard_error, std::abs(values[3] - values[2]), std::abs(values[2] - values[1]) / 3})};
}

}  // namespace warpdice::pricing::one_asset
