// The window's event loop: keys, mouse, time, panel and picture.
#include <fmt/format.h>
#include <imgui.h>

#include <chrono>
#include <cmath>
#include <utility>

#include "gl/renderer.hpp"
#include "window/drawing.hpp"
#include "window/panel.hpp"
#include "window/quality.hpp"
#include "window/window.hpp"

namespace warpdice::viewer {
namespace {

void follow_mouse(Controls& controls) {
  const ImGuiIO& io = ImGui::GetIO();
  if (io.WantCaptureMouse) {
    return;
  }
  const bool left_turns = !controls.look.layer || io.KeyShift;
  if (ImGui::IsMouseDragging(ImGuiMouseButton_Middle) ||
      (left_turns && ImGui::IsMouseDragging(ImGuiMouseButton_Left))) {
    const double degrees = 0.3 / std::sqrt(std::max(controls.look.zoom, 1.0));
    controls.look.turn(-degrees * io.MouseDelta.x, degrees * io.MouseDelta.y);
    controls.orbits = false;
  }
  controls.look.zoom_by(std::pow(1.15, io.MouseWheel));
}

std::string title_of(const Playback& playback) {
  const SharedFrame& frame = playback.frame();
  return !frame ? "warpdice"
                : fmt::format("warpdice: {}, generation {}{}", frame->world.rule.to_string(), frame->world.generation,
                              playback.is_playing() ? "" : ", paused");
}

/// Draws the cells again only when that would change them.
class Scene {
 public:
  /// Returns whether it drew.
  bool update(Controls& controls, PictureSize size, int picture_samples) {
    const SharedFrame& frame = controls.playback.frame();
    if (!frame || size.width <= 0 || size.height <= 0) {
      return false;
    }
    if (std::exchange(controls.wants_picture, false)) {
      renderer.draw(frame, controls.look, size, picture_samples);
      controls.save_picture(renderer.picture());
    }
    if (!quality_.wants_picture(frame != frame_.lock() || controls.look != look_ || size != size_)) {
      return false;
    }
    const auto start = std::chrono::steady_clock::now();
    renderer.draw(frame, controls.look, quality_.size_for(size), quality_.samples());
    glFinish();
    quality_.note(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    frame_ = frame;
    look_ = controls.look;
    size_ = size;
    return true;
  }

  Renderer renderer;

 private:
  Quality quality_;
  std::weak_ptr<const Frame> frame_;
  Look look_;
  PictureSize size_{};
};

void run_window(const Session& session, Outcome& outcome) {
  Window window(session.size);
  Scene scene;
  Panel panel;
  Pen pen;
  Controls controls(session);
  outcome.renderer = scene.renderer.description();
  for (bool drew = true; !window.is_closed() && !controls.wants_to_quit;) {
    for (const int key : window.begin_frame(!drew)) {
      if (const auto binding = std::ranges::find(bindings(), key, &Binding::key); binding != bindings().end()) {
        binding->act(controls);
      }
    }
    if (const std::optional<std::string> file = window.take_dropped_file()) {
      controls.open(*file);
    }
    follow_mouse(controls);
    pen.follow_mouse(controls, controls.shows_panel ? Panel::width() : 0);
    panel.draw(controls);
    controls.tick(std::min(ImGui::GetIO().DeltaTime, 0.25F));

    const float panel_pixels = Panel::width() * ImGui::GetIO().DisplayFramebufferScale.x;
    const int left = controls.shows_panel ? static_cast<int>(panel_pixels) : 0;
    const PictureSize size{window.pixels().width - left, window.pixels().height};
    drew = scene.update(controls, size, session.samples);
    scene.renderer.present(left, size);
    window.end_frame(title_of(controls.playback));
    if (const SharedFrame& frame = controls.playback.frame(); frame && drew) {
      outcome.generation = frame->world.generation;
      outcome.population = frame->summary.population;
      ++outcome.frames;
    }
  }
  controls.finish_saving();
}

}  // namespace
}  // namespace warpdice::viewer

void warpdice_open_window(const warpdice::viewer::Session& session, warpdice::viewer::Outcome& outcome) {
  warpdice::viewer::run_window(session, outcome);
}
