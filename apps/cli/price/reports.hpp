// The results of `warpdice price`, in each of their forms.
#pragma once

#include <string>
#include <vector>

#include "cli/common/report.hpp"
#include "io/charts/line_chart.hpp"
#include "pricing/formats/pricing_file.hpp"

namespace warpdice::cli {

struct Quotes {
  std::vector<double> prices;
  /// As CSV.
  std::string table;
  /// What JSON has beside the prices.
  Record details = {};
  std::vector<io::LineChart> charts = {};
  std::vector<std::string> warnings = {};
  /// If false, the run fails with the last warning, once the results are written.
  bool meets_tolerance = true;
  bool has_paths = false;
};

/// A bare column.
Quotes quotes_of(std::vector<double> prices);

Quotes quotes_of(const pricing::Sampling& sampling, const pricing::Valuation& valuation);

Quotes quotes_of(const io::GridJob& job, pricing::Smile smile);

}  // namespace warpdice::cli
