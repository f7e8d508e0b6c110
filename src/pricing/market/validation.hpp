// The limits of a job, and the checks of its market and its dates.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "warpdice/pricing/market.hpp"

namespace warpdice::pricing {

inline constexpr std::size_t kMaxAssets = 1024;
inline constexpr std::size_t kMaxDates = std::size_t{1} << 16;
/// Of dates times assets.
inline constexpr std::size_t kMaxDims = std::size_t{1} << 20;
/// Of one curve, one asset's cash dividends, or one surface.
inline constexpr std::size_t kMaxNodes = std::size_t{1} << 16;
inline constexpr std::uint32_t kMaxReplicas = 4096;

void check_shape(std::size_t assets, std::size_t dates);
void check_market(const Market& market);
void check_dates(std::span<const double> dates, std::size_t assets);

/// A row for each asset, which turns independent normals into its own. Throws if the correlations have no such factor.
std::vector<double> correlation_factor(const Market& market);

}  // namespace warpdice::pricing
