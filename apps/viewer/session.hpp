// What the command hands to the viewer. That is in modules, so that the command starts without their libraries.
#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "look.hpp"
#include "show.hpp"

namespace warpdice::viewer {

/// The unit is frames a second.
inline constexpr int kMaxSpeed = 4096;

struct PictureSize {
  int width, height;
  bool operator==(const PictureSize&) const = default;
};

struct Session {
  Show show;
  /// The frame to start at, or to draw.
  std::size_t first = 0;
  std::size_t cache_bytes = std::size_t{512} << 20;
  Look look{};
  PictureSize size{};
  /// The number of rays for each pixel of a picture.
  int samples = 1;
  int speed = 15;
  bool orbits = true;
  bool is_paused = false;
  /// A message for the window to show at its start.
  std::string notice{};

  std::optional<std::string> png = std::nullopt;
  std::optional<std::string> frames = std::nullopt;
  std::optional<std::string> film = std::nullopt;
  /// Called after each of the frames.
  std::function<void()> on_picture = [] {};
};

/// The file in the folder of --frames for the picture with that index.
inline std::filesystem::path frame_path(const std::filesystem::path& folder, std::size_t index) {
  return folder / fmt::format("frame-{:06}.png", index);
}

struct Timings {
  double frames_per_second, slowest_frame_seconds;
  double usual_seek_seconds, slowest_seek_seconds;
};

struct Outcome {
  /// The GPU, and the kind of shader.
  std::string renderer;
  /// These describe the last frame that was drawn.
  std::uint64_t generation = 0, population = 0;
  std::size_t frames = 0;
  std::optional<Timings> timings = std::nullopt;
};

}  // namespace warpdice::viewer

extern "C" {

/// In warpdice-offscreen.so.
void warpdice_draw_pictures(const warpdice::viewer::Session& session, warpdice::viewer::Outcome& outcome);
void warpdice_benchmark(const warpdice::viewer::Session& session, warpdice::viewer::Outcome& outcome);

/// In warpdice-window.so.
void warpdice_open_window(const warpdice::viewer::Session& session, warpdice::viewer::Outcome& outcome);
}
