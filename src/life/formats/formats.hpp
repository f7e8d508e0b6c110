// The formats of patterns. Readers leave the checks of the whole world to their caller.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/output.hpp"
#include "warpdice/life/files.hpp"

namespace warpdice::io {

/// Golly's, for a file that names none.
inline constexpr std::int64_t kDefaultSide = 100;

/// With a `rule`, the file's own is not read.
life::World read_rle3(std::string_view text, const std::optional<life::Rule>& rule);
life::World read_grid(std::string_view npy);
life::World read_coordinates(std::string_view text);

bool is_rle3(std::string_view text);

void write_rle3(Output& output, const life::World& world);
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
