// What `warpdice calibrate` says of a fit.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/common/report.hpp"
#include "io/charts/line_chart.hpp"
#include "warpdice/pricing/calibration.hpp"

namespace warpdice::cli::calibration {

struct FitReport {
  std::span<const pricing::OptionQuote> quotes;
  const pricing::Calibration& fit;

  /// CSV, with a row for each quote.
  [[nodiscard]] std::string table() const;
  /// The warnings, the arbitrage, and a summary of the errors.
  [[nodiscard]] std::vector<std::string> messages() const;
  /// All but the market.
  [[nodiscard]] Record record() const;
  /// A chart for each maturity.
  [[nodiscard]] std::vector<io::LineChart> smiles() const;
};

}  // namespace warpdice::cli::calibration
