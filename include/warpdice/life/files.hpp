// Patterns in files, and recordings of runs. docs/life-files.md has the formats.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "warpdice/life/pattern.hpp"

namespace warpdice::life {

/// What to take in place of what the file says. Cells keep their coordinates.
struct LoadOptions {
  std::optional<Rule> rule = std::nullopt;
  std::optional<Point> size = std::nullopt;
  std::optional<Boundary> boundary = std::nullopt;
  /// Of a recording's frame, in place of its last.
  std::optional<std::uint64_t> generation = std::nullopt;
};

/// Reads RLE3, .npy, a list of coordinates or a recording, whatever the file is called. "-" is standard input.
World load(const std::string& path, const LoadOptions& options = {});

/// By the extension: .rle3, .npy, .csv, .vox or .vti. The file appears whole or not at all.
void save(const std::string& path, const World& world);

/// Writes a recording, on a thread of its own. Whenever it is cut off, the frames before that can be read.
class Recorder {
 public:
  /// An old file stays until the first frame is written.
  Recorder(const std::string& path, const World& first);

  /// Goes on after the last whole frame of a recording.
  static Recorder resume(const std::string& path);

  /// Without finish(), this writes what is left, and keeps any error to itself.
  ~Recorder();
  Recorder(Recorder&&) noexcept;
  Recorder& operator=(Recorder&&) noexcept;

  /// A later generation, with the same rule and space. It waits only if the disk is behind, and throws what went wrong
  /// there.
  void add(const World& world);

  void finish();

 private:
  class Writer;
  explicit Recorder(std::unique_ptr<Writer> writer);

  std::unique_ptr<Writer> writer_;
};

/// Reads any frame without the others. Threads may share one, and so do its copies.
class Recording {
 public:
  struct Frame {
    std::uint64_t generation, population, decaying;
  };

  /// What follows the last whole frame.
  enum class Ending : std::uint8_t { nothing, cut_off, damaged };

  explicit Recording(const std::string& path);

  [[nodiscard]] const Rule& rule() const;
  [[nodiscard]] const Space& space() const;
  [[nodiscard]] Ending ending() const;

  /// At least 1.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] Frame frame(std::size_t number) const;
  [[nodiscard]] World world(std::size_t number) const;

  /// Throws if no frame is of that generation.
  [[nodiscard]] std::size_t number_of(std::uint64_t generation) const;

  // Without moves, no object is ever empty.
  Recording(const Recording&) = default;
  Recording& operator=(const Recording&) = default;

 private:
  friend Recorder;
  [[nodiscard]] std::uint64_t whole_bytes() const;

  class Reader;
  std::shared_ptr<const Reader> reader_;
};

}  // namespace warpdice::life
