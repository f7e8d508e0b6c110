// Paths in the terms that the kernels take. A Market becomes one, and FinPar's files hold them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "pricing/market/validation.hpp"
#include "pricing/monte_carlo/process.hpp"
#include "pricing/terms.hpp"
#include "warpdice/pricing.hpp"

namespace warpdice::pricing {

/// W[target] = left_weight W[left] + right_weight W[right] + deviation z, where W[0] = 0 and W[k] is after step k.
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
  /// Those of each Tilt.
  std::vector<std::vector<double>> coefficients = {}, shifts = {};
  std::vector<std::uint32_t> term_ends = {};
  std::vector<paths::TiltTerm> terms = {};
  std::vector<double> offsets = {};
};

struct Model {
  std::vector<double> spots;
  /// Of the dates, starting with today.
  std::vector<double> times, discounts;
  /// A row for each asset, which turns independent normals into its own.
  std::vector<double> factor;
  /// A row for each step. In Black and Scholes's model, the logarithm of a price moves by volatility * (the change of
  /// W)
  /// + drift. In the others, the drift is that of the rates alone.
  std::vector<double> volatilities, drifts;
  /// It has an entry for each step. Entry s of factor j takes dimension s * factors + j.
  std::vector<BridgeStep> bridge;
  /// True for a Market, and false for FinPar's files.
  bool has_constant_volatilities = false;
  Mixture mixture = {};
  ProcessModel process = {};
  /// The largest standard deviation of the logarithm of a price at maturity.
  double total_volatility = 0;

  [[nodiscard]] std::uint32_t assets() const { return static_cast<std::uint32_t>(spots.size()); }
  [[nodiscard]] std::uint32_t dates() const { return static_cast<std::uint32_t>(times.size() - 1); }
  [[nodiscard]] std::uint32_t steps() const { return static_cast<std::uint32_t>(bridge.size()); }
  [[nodiscard]] paths::StateLayout layout() const { return {process.kind, assets()}; }
  [[nodiscard]] std::uint32_t dims() const { return layout().factors * steps(); }
  [[nodiscard]] bool is_plain() const { return process.kind == paths::Process::plain; }

  [[nodiscard]] Setting setting() const { return {spots, std::span(times).subspan(1)}; }
};

/// Of Black and Scholes, without cash dividends. It is plain.
Model model_of(const Market& market, std::span<const double> dates, Points points);

/// Date k is after step_ends[k] steps of the grid, and date 0 is today. The model is plain if it `may_be_plain` and
/// can.
Model model_of(const Market& market, const TimeGrid& grid, std::vector<std::uint32_t> step_ends, bool has_bridge,
               bool may_be_plain);

/// The drift of each logarithm from today until each date, in a row for each date.
std::vector<double> drifts_from_today(const Model& model);

}  // namespace warpdice::pricing
