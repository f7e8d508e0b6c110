// What --check and --plot gather while the values go by.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cli/common/run.hpp"
#include "cli/sample/choice.hpp"
#include "cli/sample/options.hpp"
#include "statistics/fit.hpp"
#include "statistics/histogram.hpp"

namespace warpdice::cli {

class Inspection {
 public:
  /// `source` says where the values come from, such as "seed 1".
  Inspection(const SampleOptions& options, const Choice& choice, const Run& run, const std::string& source);

  /// Takes complete draws, of the run's type.
  void add(const void* values, std::size_t count);

  /// Writes the picture, and ends the run with the report.
  void finish(Run& run);

 private:
  DType dtype_;
  std::size_t row_;
  std::size_t component_;
  std::string title_;
  std::string subtitle_;
  std::variant<std::monostate, statistics::Fit<float>, statistics::Fit<double>> fit_;
  std::optional<statistics::Histogram> histogram_;
  std::optional<io::Output> picture_;
};

}  // namespace warpdice::cli
