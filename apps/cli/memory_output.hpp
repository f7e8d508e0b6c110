// What `plan` and `pack` share: their time limit, and their files.
#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "commands.hpp"
#include "io/arena_chart.hpp"
#include "io/output.hpp"
#include "report.hpp"

namespace warpdice::cli {

std::optional<std::chrono::duration<double>> time_limit_of(const MemoryOptions& options);

class MemoryOutput {
 public:
  /// Opens the files, so that a bad name fails before the search. `extension` is that of the plain format.
  MemoryOutput(const MemoryOptions& options, std::string_view extension);

  [[nodiscard]] bool wants_plot() const { return plot_.has_value(); }
  void plot(io::ArenaChart chart);

  /// Writes the result, as plain text or as the summary with the details. With a file, --json prints the summary too.
  void write(const std::function<std::string()>& plain, Record summary, const std::function<Record()>& details);

  /// For a run without a result: only --json prints anything.
  void write_failure(const Record& summary) const;

 private:
  void complete(Record& summary) const;

  const MemoryOptions& options_;
  bool is_file_, is_json_;
  io::Output output_;
  std::optional<io::Output> plot_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace warpdice::cli
