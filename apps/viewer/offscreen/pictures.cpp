// --png, --frames and --film.
#include <fmt/format.h>

#include <filesystem>
#include <future>

#include "gl/renderer.hpp"
#include "offscreen/context.hpp"
#include "offscreen/film.hpp"
#include "runtime/fail.hpp"

namespace warpdice::viewer {
namespace {

Picture picture_of(const SharedFrame& frame, const Look& look, const Session& session, Renderer& renderer,
                   Outcome& outcome) {
  renderer.draw(frame, look, session.size, session.samples);
  outcome.generation = frame->world.generation;
  outcome.population = frame->summary.population;
  ++outcome.frames;
  return renderer.picture();
}

void draw_one(const Session& session, const std::string& path, Renderer& renderer, Outcome& outcome) {
  io::Output output(path);
  if (output.is_terminal()) {
    fail("a picture would garble the terminal: pipe it, or give --png a file");
  }
  const life::World world = Source(session.show, 0).world(session.first, [] { return true; }).value_or(life::World{});
  const auto frame = std::make_shared<const Frame>(frame_of(session.first, world, session.show.cpu));
  Look look = session.look;
  look.follow(*frame, 0);
  write_png(output, picture_of(frame, look, session, renderer, outcome));
}

/// `write` gets each picture and its index, on another thread. The camera moves on by `seconds` for each.
void draw_all(const Session& session, double seconds, const std::function<void(std::size_t, const Picture&)>& write,
              Renderer& renderer, Outcome& outcome) {
  FrameCache cache(session.show, session.cache_bytes, session.first);
  Look look = session.look;
  std::future<void> writing = std::async(std::launch::deferred, [] {});
  for (std::size_t number = session.first; number <= session.show.last; ++number) {
    const SharedFrame frame = cache.wait_for(number, 1);
    look.follow(*frame, seconds);
    Picture picture = picture_of(frame, look, session, renderer, outcome);
    look.turn(session.orbits ? kOrbitSpeed * seconds : 0, 0);
    writing.get();
    writing = std::async(std::launch::async, write, number - session.first, std::move(picture));
    session.on_picture();
  }
  writing.get();
}

/// The camera moves as it would in a film of 30 frames a second.
void draw_frames(const Session& session, const std::filesystem::path& folder, Renderer& renderer, Outcome& outcome) {
  std::error_code error;
  if (std::filesystem::create_directories(folder, error); error) {
    fail("cannot make the folder '{}': {}", folder.string(), error.message());
  }
  const auto write = [&](std::size_t index, const Picture& picture) {
    io::Output output(frame_path(folder, index));
    write_png(output, picture);
  };
  draw_all(session, 1.0 / 30, write, renderer, outcome);
}

void draw_film(const Session& session, const std::string& path, Renderer& renderer, Outcome& outcome) {
  Film film(path, session.size, session.speed);
  draw_all(
      session, 1.0 / session.speed, [&](std::size_t, const Picture& picture) { film.add(picture); }, renderer, outcome);
  film.finish();
}

}  // namespace
}  // namespace warpdice::viewer

void warpdice_draw_pictures(const warpdice::viewer::Session& session, warpdice::viewer::Outcome& outcome) {
  namespace viewer = warpdice::viewer;
  const viewer::OffscreenContext context;
  viewer::Renderer renderer;
  outcome.renderer = renderer.description();
  if (session.png) {
    viewer::draw_one(session, *session.png, renderer, outcome);
  } else if (session.frames) {
    viewer::draw_frames(session, *session.frames, renderer, outcome);
  } else if (session.film) {
    viewer::draw_film(session, *session.film, renderer, outcome);
  }
}
