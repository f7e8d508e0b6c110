// Black-Scholes paths in the terms that the kernels take. A Market becomes one, and FinPar's files hold them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "pricing/market/validation.hpp"
#include "pricing/terms.hpp"
#include "warpdice/pricing.hpp"

namespace warpdice::pricing {

namespace paths = detail::paths;

/// W[target] = left_weight W[left] + right_weight W[right] + deviation z, where W[0] = 0 and W[k] is of date k.
struct BridgeStep {
  std::uint32_t target, left, right;
  double deviation, left_weight, right_weight;
};

/// The mixture of measures that paths are drawn from, as paths::MixtureTables describes it. By default it has the
/// pricing measure alone.
struct Mixture {
  std::uint32_t tilts = 1;
  /// A power of two, and no fewer than the tilts.
  std::uint32_t strata = 1;
  /// What each tilt adds to the Brownian motions, in a row for each date.
  std::vector<std::vector<double>> shifts = {};
  std::vector<std::uint32_t> term_ends = {};
  std::vector<paths::TiltTerm> terms = {};
  std::vector<double> offsets = {};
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
  /// True for a Market, and false for FinPar's files.
  bool has_constant_volatilities = false;
  Mixture mixture = {};

  [[nodiscard]] std::uint32_t assets() const { return static_cast<std::uint32_t>(spots.size()); }
  [[nodiscard]] std::uint32_t dates() const { return static_cast<std::uint32_t>(bridge.size()); }
  [[nodiscard]] std::uint32_t dims() const { return assets() * dates(); }

  [[nodiscard]] Setting setting() const { return {spots, std::span(times).subspan(1)}; }

  /// The largest standard deviation of the logarithm of a price at maturity, for constant volatilities.
  [[nodiscard]] double total_volatility() const;
};

Model model_of(const Market& market, std::span<const double> dates, Points points);

/// The drift of each logarithm from today until each date, in a row for each date.
std::vector<double> drifts_from_today(const Model& model);

/// For a model of that market.
void set_volatility(Model& model, const Market& market, std::size_t asset, double volatility);

}  // namespace warpdice::pricing
