// The options of `warpdice calibrate`.
#pragma once

#include <optional>
#include <string>

#include "cli/common/options.hpp"
#include "warpdice/pricing/calibration.hpp"

namespace warpdice::cli {

struct CalibrateOptions {
  FileOptions files;
  pricing::SmileModel model = pricing::SmileModel::local_volatility;
  std::optional<std::string> market;
  /// The market's keys that options give.
  std::optional<double> spot, rate, dividends;
  std::optional<std::string> today, day_count;
  char decimal = 0;
};

void add_calibrate(Command& app);
void run_calibrate(const CalibrateOptions& options);

}  // namespace warpdice::cli
