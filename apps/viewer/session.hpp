// What the command hands to the viewer. That is in modules, so that the command starts without their libraries.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include "look.hpp"
#include "show.hpp"

namespace warpdice::viewer {

/// Frames a second.
inline constexpr int kTopSpeed = 4096;

struct PictureSize {
  int width, height;
  bool operator==(const PictureSize&) const = default;
};

struct Session {
  Show show;
  /// The frame to start at, or to draw.
  std::size_t first = 0;
  std::size_t cache_bytes = 0;
  Look look{};
  PictureSize size{};
  /// Rays a pixel, for pictures.
  int samples = 1;
  int speed = 15;
  bool orbits = true;
  bool is_paused = false;
  /// For the window to show at its start.
  std::string notice{};

  std::optional<std::string> png = std::nullopt;
  std::optional<std::string> frames = std::nullopt;
  /// Called after each of the frames.
  std::function<void()> on_picture = [] {};
};

struct Timings {
  double frames_per_second, slowest_frame_seconds;
  double usual_seek_seconds, slowest_seek_seconds;
};

struct Outcome {
  /// The card, and the kind of shader.
  std::string renderer;
  /// The last that was drawn.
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
