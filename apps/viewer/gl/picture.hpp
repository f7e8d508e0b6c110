// Pixels on the host, and PNG files of them.
#pragma once

#include <cstdint>
#include <vector>

#include "io/output.hpp"
#include "session.hpp"

namespace warpdice::viewer {

struct Picture {
  PictureSize size;
  /// Three bytes a pixel, for red, green and blue, from the bottom row up.
  std::vector<std::uint8_t> pixels;
};

/// Writes the picture, and commits the file.
void write_png(io::Output& output, const Picture& picture);

}  // namespace warpdice::viewer
