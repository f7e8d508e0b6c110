// Where a command's values and its summary go, by -o, --format and --json.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "cli/common/options.hpp"
#include "cli/common/report.hpp"
#include "io/shared_output.hpp"
#include "io/value_writer.hpp"
#include "warpdice/device.hpp"

namespace warpdice::cli {

class Destination {
 public:
  /// Checks the options, and touches nothing yet. The plain format is for standard output, unless an option says
  /// otherwise; lines mean that the values are strings.
  Destination(const RunOptions& options, io::Format plain_format, bool prints_values);

  [[nodiscard]] io::Format format() const { return format_; }
  [[nodiscard]] bool is_standard_output() const { return is_standard_output_; }
  /// Whether the reader of a pipe has gone, so that further values are discarded.
  [[nodiscard]] bool is_closed() const { return output_ && output_->is_closed(); }
  [[nodiscard]] bool is_terminal() const { return output_ && output_->is_terminal(); }

  /// `summary` says what the values are, for JSON.
  void start(Record summary, const io::Layout& layout, int threads, io::Readers readers = io::Readers::usual);

  /// Writes the values from index `first` on. The ranks of a team write their pieces in turn.
  void write(std::uint64_t first, const void* values, std::size_t count);
  void end_values();

  /// Makes the file appear. All ranks but the root are idle from here on.
  void commit();

  /// Commits, and then prints the summary with `findings` as JSON, or else `text`.
  void finish(const Device& device, const Record& findings, const std::string& text);

 private:
  io::Sink& open(const std::string& path, io::Readers readers);

  bool wants_json_;
  bool has_strings_;
  /// None if the values are not wanted.
  std::optional<std::string> path_;
  bool is_standard_output_ = false;
  io::Format format_;
  /// Only the root has it.
  std::optional<io::Output> output_;
  std::optional<io::SharedOutput> shared_;
  io::Sink* sink_ = nullptr;
  std::unique_ptr<io::Writer> writer_;
  Record summary_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace warpdice::cli
