// Patterns in files, and recordings of runs. docs/reference/life-formats.md has the formats.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "warpdice/life/pattern.hpp"

namespace warpdice::life {

/// These supply what a file lacks, and override what it says. Cells keep their coordinates.
struct LoadOptions {
  std::optional<Rule> rule = std::nullopt;
  std::optional<Point> size = std::nullopt;
  std::optional<Boundary> boundary = std::nullopt;
  /// The frame of a recording to load, in place of its last.
  std::optional<std::uint64_t> generation = std::nullopt;
};

/// Reads RLE3, 2D RLE, .npy, a list of coordinates or a recording, whatever the file is called. "-" is standard input.
///
/// Nothing is guessed: it throws unless the file or the options give the rule, the size and the boundary. A .npy file
/// has only its size, and a list of coordinates has none of them. An unbounded space needs no size.
World load(const std::string& path, const LoadOptions& options = {});

/// Reads only the cells of any such file.
Pattern load_pattern(const std::string& path);

/// The extension picks the format: .rle3, .rle, .npy, .csv, .vox or .vti. The file appears complete or not at all.
void save(const std::string& path, const World& world);

/// Writes a recording, on a thread of its own. If it is cut off, the frames before the cut can still be read. The file
/// is locked, so a second recorder of it is refused.
class Recorder {
 public:
  /// What to do with a file that is neither empty nor a recording that ends with the first frame.
  enum class IfExists : std::uint8_t { refuse, replace };

  /// Starts a recording. If the file is a recording whose last frame is `first`, this appends to it.
  Recorder(const std::string& path, const World& first, IfExists if_exists = IfExists::refuse);

  /// Appends to a recording after its last complete frame, whatever that is.
  static Recorder resume(const std::string& path);

  /// Without finish(), this writes the frames that are left, and ignores any error.
  ~Recorder();
  Recorder(Recorder&&) noexcept;
  Recorder& operator=(Recorder&&) noexcept;

  /// Queues a later generation, with the same rule and space. It waits only if the disk is behind, and throws the error
  /// of an earlier write.
  void add(const World& world);

  /// Writes the frames that are left, and unlocks the file.
  void finish();

 private:
  class Writer;
  explicit Recorder(std::unique_ptr<Writer> writer);

  std::unique_ptr<Writer> writer_;
};

/// Reads any frame of a recording without the others. It is safe to share among threads, and copies share the file.
class Recording {
 public:
  struct Frame {
    std::uint64_t generation, population, decaying;
  };

  /// What follows the last complete frame.
  enum class Ending : std::uint8_t { nothing, cut_off, damaged };

  explicit Recording(const std::string& path);

  [[nodiscard]] const Rule& rule() const;
  [[nodiscard]] const Space& space() const;
  [[nodiscard]] Ending ending() const;

  /// The number of frames, which is at least 1.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] Frame frame(std::size_t number) const;
  [[nodiscard]] World world(std::size_t number) const;

  /// The index of the frame of that generation. Throws if there is none.
  [[nodiscard]] std::size_t number_of(std::uint64_t generation) const;

  // There are no move operations, so that no object is ever left empty.
  Recording(const Recording&) = default;
  Recording& operator=(const Recording&) = default;

 private:
  friend class Recorder;
  [[nodiscard]] std::uint64_t intact_bytes() const;

  class Reader;
  std::shared_ptr<const Reader> reader_;
};

}  // namespace warpdice::life
