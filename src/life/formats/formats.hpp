// The formats of patterns. Readers leave the checks of the finished world to their caller.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/output.hpp"
#include "warpdice/life/files.hpp"

namespace warpdice::io {

/// A placeholder for the size of a file that gives none.
inline constexpr std::int64_t kDefaultSide = 100;

/// The parts of a world that its file does not give. The world holds placeholders for them.
struct MissingParts {
  bool rule = false, size = false, boundary = false;
};

/// With a `rule`, the file's own is not read.
life::World read_rle3(std::string_view text, const std::optional<life::Rule>& rule, MissingParts& missing);
life::World read_rle(std::string_view text, const std::optional<life::Rule>& rule);
life::World read_grid(std::string_view npy);
life::World read_coordinates(std::string_view text);

bool is_rle(std::string_view text);
bool is_rle3(std::string_view text);

/// Throws unless 2D RLE can hold such a world.
void check_fits_rle(const life::Rule& rule, const life::Space& space, const std::optional<life::Box>& bounds);

void write_rle3(Output& output, const life::World& world);
void write_rle(Output& output, const life::World& world);
void write_grid(Output& output, const life::World& world);
void write_coordinates(Output& output, const life::World& world);
void write_vox(Output& output, const life::World& world);
void write_vti(Output& output, const life::World& world);

using PatternWriter = void (*)(Output&, const life::World&);

/// From "rle3" and the like, in any letter case. `what` names the thing in the error.
PatternWriter writer_named(std::string_view format, std::string_view what);
PatternWriter writer_for_path(const std::string& path);

/// Throws if the writer could not write a grid of this space, so that no run is lost at its end.
void check_room_for(const Output& output, PatternWriter writer, const life::Space& space);

struct PatternFile {
  life::World world;
  /// What neither the file nor the options give.
  MissingParts missing;
  /// The writer of the file's own format. It is null for a recording.
  PatternWriter writer = nullptr;
};

/// How the user typed the options, where that changes their meaning in 2D.
struct TypedOptions {
  /// It takes the place of LoadOptions::rule. For a 2D file, B36/S23 and the like are planar.
  std::optional<std::string> rule;
  /// The size was one number, which under a planar rule stands for a square.
  bool size_is_one_side = false;
};

/// As life::load, but it accepts a file that lacks parts, for callers that may need only its cells.
PatternFile read_pattern_file(const std::string& path, life::LoadOptions options, const TypedOptions& typed = {});

/// What the user calls the options that supply the parts.
struct PartNames {
  std::string_view rule, size, boundary;
};

/// Throws if any part is missing, and names the options to give.
void require_parts(const std::string& path, MissingParts missing, const PartNames& names);

bool is_recording(const std::string& path);

/// Gathers small pieces into large writes.
class BufferedOutput {
 public:
  explicit BufferedOutput(Output& output) : output_(output) {}

  void write(std::string_view bytes) {
    constexpr std::size_t kEnough = 1 << 16;
    if (waiting_.append(bytes).size() >= kEnough) {
      flush();
    }
  }

  void flush() {
    output_.write(waiting_);
    waiting_.clear();
  }

 private:
  Output& output_;
  std::string waiting_;
};

}  // namespace warpdice::io
