#include "window/controls.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "warpdice/error.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

namespace warpdice::viewer {
namespace {

constexpr Binding kBindings[] = {
    {GLFW_KEY_SPACE, [](Controls& c) { c.toggle_play(); }, "Space", "play or pause"},
    {'b', [](Controls& c) { c.playback.play(!c.playback.is_backwards()); }, "B", "play the other way"},
    {GLFW_KEY_LEFT, [](Controls& c) { c.playback.step(-1); }, "Left Right", "step"},
    {GLFW_KEY_RIGHT, [](Controls& c) { c.playback.step(1); }},
    {GLFW_KEY_HOME, [](Controls& c) { c.playback.seek(0); }, "Home End", "first, last"},
    {GLFW_KEY_END, [](Controls& c) { c.playback.seek(c.playback.end()); }},
    {GLFW_KEY_UP, [](Controls& c) { c.change_speed(true); }, "Up Down", "faster, slower"},
    {GLFW_KEY_DOWN, [](Controls& c) { c.change_speed(false); }},
    {'o', [](Controls& c) { c.orbits = !c.orbits; }, "O", "orbit or stop"},
    {'c', [](Controls& c) { c.toggle_colouring(); }, "C", "other colours"},
    {'x', [](Controls& c) { c.toggle_cut(0); }, "X Y Z", "cut open"},
    {'y', [](Controls& c) { c.toggle_cut(1); }},
    {'z', [](Controls& c) { c.toggle_cut(2); }},
    {'r', [](Controls& c) { c.reseed(); }, "R", "a new soup"},
    {'s', [](Controls& c) { c.save_pattern(); }, "S P", "save pattern, picture"},
    {'p', [](Controls& c) { c.wants_picture = true; }},
    {'h', [](Controls& c) { c.shows_panel = !c.shows_panel; }, "H", "hide or show this"},
    {'q', [](Controls& c) { c.wants_to_quit = true; }, "Q Esc", "quit"},
    {GLFW_KEY_ESCAPE, [](Controls& c) { c.wants_to_quit = true; }}};

std::string free_name(std::uint64_t generation, const std::string& extension) {
  for (int copy = 1;; ++copy) {
    const std::string name =
        fmt::format("warpdice-{}{}.{}", generation, copy > 1 ? fmt::format("-{}", copy) : "", extension);
    if (std::error_code ignored; !std::filesystem::exists(std::filesystem::symlink_status(name, ignored))) {
      return name;
    }
  }
}

/// In a huge universe, a soup of all of it would never fit.
life::Soup first_soup(const Show& show) {
  constexpr std::int64_t kMaxSide = 512;
  const auto [x, y, z] = show.start.space.size;
  return show.soup.value_or(life::Soup{
      .density = 0.3, .size = life::Point{std::min(x, kMaxSide), std::min(y, kMaxSide), std::min(z, kMaxSide)}});
}

}  // namespace

std::span<const Binding> bindings() { return kBindings; }

Controls::Controls(const Session& session)
    : playback(session.show, session.cache_bytes, session.first),
      look(session.look),
      soup(first_soup(session.show)),
      orbits(session.orbits),
      message(session.notice) {
  playback.speed = session.speed;
  if (!session.is_paused && session.first != session.show.last) {
    playback.play(false);
  }
}

void Controls::tick(double seconds) {
  message = playback.tick(seconds).value_or(message);
  look.turn(orbits ? kOrbitSpeed * seconds : 0, 0);
  if (playback.frame()) {
    look.follow(*playback.frame(), seconds);
  }
  if (!saving_.empty() && saving_.front().wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
    try {
      message = "saved " + saving_.front().get();
    } catch (const std::exception& error) {
      message = error.what();
    }
    saving_.pop_front();
  }
}

void Controls::toggle_play() {
  if (playback.is_playing()) {
    playback.pause();
  } else {
    playback.play(false);
  }
}

void Controls::change_speed(bool faster) {
  playback.speed = std::clamp(faster ? 2 * playback.speed : (playback.speed + 1) / 2, 1, kMaxSpeed);
}

void Controls::toggle_colouring() {
  const bool is_by_state = look.colouring_for(playback.show().start.rule) == Colouring::state;
  look.colouring = is_by_state ? Colouring::position : Colouring::state;
}

void Controls::toggle_cut(std::size_t axis) { look.kept[axis] = look.kept[axis] < 1 ? 1 : 0.5; }

void Controls::change_rule(const std::string& text) try {
  const life::Rule rule = life::Rule::parse(text);
  if (const SharedFrame frame = playback.frame()) {
    playback.replace(with_rule(playback.show(), frame->world, rule));
    message = "the rule is now " + rule.to_string();
  }
} catch (const InvalidArgument& error) {
  message = error.what();
}

void Controls::reseed() {
  ++soup.seed.value;
  playback.replace(reseeded(playback.show(), soup));
  message = fmt::format("a soup of density {} and seed {}", soup.density, soup.seed.value);
}

void Controls::save(const std::string& extension, std::function<void(const std::string&)> write) {
  const std::uint64_t generation = playback.frame() ? playback.frame()->world.generation : 0;
  // Files are saved one after the other, so that no two take the same name.
  auto earlier = saving_.empty() ? std::shared_future<std::string>() : saving_.back();
  saving_.emplace_back(std::async(std::launch::async, [=, write = std::move(write)]() mutable {
    if (earlier.valid()) {
      std::exchange(earlier, {}).wait();
    }
    const std::string name = free_name(generation, extension);
    write(name);
    return name;
  }));
  message = "saving";
}

void Controls::save_pattern() {
  if (playback.frame()) {
    save("rle3", [world = playback.frame()->world](const std::string& name) { life::save(name, world); });
  }
}

void Controls::save_picture(Picture picture) {
  save("png", [picture = std::move(picture)](const std::string& name) {
    io::Output output(name);
    write_png(output, picture);
  });
}

void Controls::finish_saving() {
  for (; !saving_.empty(); saving_.pop_front()) {
    saving_.front().get();
  }
}

}  // namespace warpdice::viewer
