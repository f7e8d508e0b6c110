// --benchmark: plays every frame as fast as it can, and then seeks. A frame counts once its last pixel is drawn.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <numbers>
#include <numeric>

#include "gl/renderer.hpp"
#include "offscreen/context.hpp"

namespace warpdice::viewer {
namespace {

class Stopwatch {
 public:
  explicit Stopwatch(const Session& session)
      : session_(session), look_(session.look), cache_(session.show, session.cache_bytes, session.first) {}

  double seconds_to_show(std::size_t number, Outcome& outcome) {
    constexpr double kSeconds = 1.0 / 60;
    const auto start = std::chrono::steady_clock::now();
    const SharedFrame frame = cache_.wait_for(number, 1);
    look_.follow(*frame, kSeconds);
    look_.turn(session_.orbits ? kOrbitSpeed * kSeconds : 0, 0);
    renderer.draw(frame, look_, session_.size, session_.samples);
    glFinish();
    outcome.generation = frame->world.generation;
    outcome.population = frame->summary.population;
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  Renderer renderer;

 private:
  const Session& session_;
  Look look_;
  FrameCache cache_;
};

Timings timings_of(const Session& session, Outcome& outcome) {
  Stopwatch stopwatch(session);
  outcome.renderer = stopwatch.renderer.description();
  outcome.frames = session.show.last.value_or(0) - session.first + 1;
  // Drivers finish compiling at the first use.
  stopwatch.seconds_to_show(session.first, outcome);
  std::vector<double> frames;
  for (std::size_t k = 1; k < outcome.frames; ++k) {
    frames.push_back(stopwatch.seconds_to_show(session.first + k, outcome));
  }
  // Steps of the golden ratio cover the timeline, and each lands far from the last.
  std::vector<double> seeks(std::min<std::size_t>(outcome.frames, 64));
  for (double place = 0.5; double& seconds : seeks) {
    const auto number = static_cast<std::size_t>(place * static_cast<double>(outcome.frames));
    seconds = stopwatch.seconds_to_show(session.first + number, outcome);
    place = std::fmod(place + std::numbers::phi, 1);
  }
  std::ranges::sort(seeks);
  return {.frames_per_second = static_cast<double>(frames.size()) / std::reduce(frames.begin(), frames.end()),
          .slowest_frame_seconds = std::ranges::max(frames),
          .usual_seek_seconds = seeks[seeks.size() / 2],
          .slowest_seek_seconds = seeks.back()};
}

}  // namespace
}  // namespace warpdice::viewer

void warpdice_benchmark(const warpdice::viewer::Session& session, warpdice::viewer::Outcome& outcome) {
  const warpdice::viewer::OffscreenContext context;
  outcome.timings = warpdice::viewer::timings_of(session, outcome);
}
