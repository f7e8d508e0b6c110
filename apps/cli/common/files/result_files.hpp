// The files of a command with one small result: -o, --json and --plot.
#pragma once

#include <chrono>
#include <functional>
#include <initializer_list>
#include <optional>

#include "cli/common/options.hpp"
#include "cli/common/report.hpp"
#include "io/output.hpp"
#include "warpdice/device.hpp"

namespace warpdice::cli {

class ResultFiles {
 public:
  /// Opens the files, so that a bad name fails before the work. The extensions are those beside .json.
  ResultFiles(const FileOptions& options, std::initializer_list<std::string_view> extensions);

  [[nodiscard]] bool wants_plot() const { return plot_.has_value(); }
  void plot(std::string_view svg);

  /// Writes the result, in its plain form or as the summary with the details. With a file, --json prints the summary.
  void write(const std::function<std::string()>& plain, Record summary, const std::function<Record()>& details,
             const Device& device = Device::cpu());

  /// For a result so long that its caller writes the JSON too.
  [[nodiscard]] bool wants_json() const { return is_json_; }
  void write_text(std::string_view text, Record summary, const Device& device);

  /// For a run without a result: only --json prints anything.
  void write_failure(const Record& summary) const;

 private:
  const FileOptions& options_;
  bool is_file_, is_json_;
  io::Output output_;
  std::optional<io::Output> plot_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace warpdice::cli
