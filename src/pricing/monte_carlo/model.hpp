// Black-Scholes paths in the terms that the kernels take. A Market becomes one, and FinPar's files hold them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "warpdice/pricing.hpp"

namespace warpdice::pricing {

namespace paths = detail::paths;

inline constexpr std::size_t kMaxAssets = 1024;
inline constexpr std::size_t kMaxDates = std::size_t{1} << 16;
/// Of dates times assets.
inline constexpr std::size_t kMaxDims = std::size_t{1} << 20;
inline constexpr std::uint32_t kMaxReplicas = 4096;

/// W[target] = left_weight W[left] + right_weight W[right] + deviation z, where W[0] = 0 and W[k] is of date k.
struct BridgeStep {
  std::uint32_t target, left, right;
  double deviation, left_weight, right_weight;
};

struct Model {
  std::vector<double> spots;
  /// These start with today's.
  std::vector<double> times, discounts;
  /// A row for each asset, which turns independent normals into its own.
  std::vector<double> factor;
  /// A row for each date. The logarithm of a price moves by volatility * (the change of W) + drift.
  std::vector<double> volatilities, drifts;
  /// It has a step for each date. Step s of asset j takes dimension s * assets + j.
  std::vector<BridgeStep> bridge;

  [[nodiscard]] std::uint32_t assets() const { return static_cast<std::uint32_t>(spots.size()); }
  [[nodiscard]] std::uint32_t dates() const { return static_cast<std::uint32_t>(bridge.size()); }
  [[nodiscard]] std::uint32_t dims() const { return assets() * dates(); }
};

void check_shape(std::size_t assets, std::size_t dates);

/// Checks its arguments.
Model model_of(const Market& market, std::span<const double> dates, Points points);

/// For a model of that market.
void set_volatility(Model& model, const Market& market, std::size_t asset, double volatility);

}  // namespace warpdice::pricing
