// What the commands that draw values share: the common options, the output and the summary.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "cli/common/files/destination.hpp"
#include "cli/common/options.hpp"
#include "cli/common/pipeline.hpp"
#include "cli/common/report.hpp"
#include "warpdice/random.hpp"

namespace warpdice::cli {

struct RunKind {
  DType dtype;
  /// The format of standard output, unless an option says otherwise. `lines` means that the draws are strings.
  io::Format plain_format;
  /// Whether the values are wanted even without -o.
  bool prints_values;
  /// Whether `--device auto` may take a GPU.
  bool gains_from_gpu = true;
  /// False if the values do not come from the seed and stream.
  bool is_seeded = true;
  /// How many values a draw has, if it is a vector.
  std::optional<std::uint64_t> dims = std::nullopt;
  /// Whether the file is for its owner alone.
  bool is_secret = false;
};

class Run {
 public:
  /// Checks the options, and touches nothing yet.
  Run(const RunOptions& options, const RunKind& kind);

  [[nodiscard]] const io::Layout& layout() const { return layout_; }
  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] Seed seed() const { return seed_; }
  [[nodiscard]] Stream stream() const { return stream_; }
  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  [[nodiscard]] std::uint64_t draws() const { return layout_.count.value_or(0) / row(); }
  /// The largest number of values in a piece.
  [[nodiscard]] std::size_t piece() const { return piece_; }
  [[nodiscard]] io::Format format() const { return destination_.format(); }

  /// Throws if the draws would pass the end of the stream.
  void check_offset() const;

  /// A generator whose next draw is the first of the piece.
  [[nodiscard]] Generator generator_for(Piece piece, AlgorithmVersion version = {}) const {
    return Generator(seed_, stream_, offset_ + piece.first / row(), version);
  }

  /// Makes and writes the values. `about` says what they are, for JSON. Without `observe`, it stops
  /// early and returns false once the reader of a pipe has gone.
  bool write_values(Record about, Pipeline::Producer produce, const Pipeline::Consumer& observe);

  /// Makes the file appear.
  void commit() { destination_.commit(); }

  /// Commits, and then prints the summary with `findings` as JSON, or else `text`.
  void finish(const Record& findings, const std::string& text) { destination_.finish(device_, findings, text); }

 private:
  [[nodiscard]] std::uint64_t row() const { return kind_.dims.value_or(1); }

  const RunOptions& options_;
  RunKind kind_;
  io::Layout layout_;
  int threads_;
  Seed seed_;
  Stream stream_;
  std::uint64_t offset_;
  Destination destination_;
  Device device_ = Device::cpu();
  std::size_t piece_ = 0;
};

}  // namespace warpdice::cli
