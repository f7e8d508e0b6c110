#include "window/controls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "life/geometry.hpp"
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
    {'e', [](Controls& c) { c.draw_across(c.look.layer ? std::nullopt : std::optional<std::size_t>(2)); }, "E",
     "draw cells, or stop"},
    {GLFW_KEY_PAGE_UP, [](Controls& c) { c.look.move_layer(c.look.layer.value_or(Layer{}).index + 1); }, "PgUp PgDn",
     "move the plane"},
    {GLFW_KEY_PAGE_DOWN, [](Controls& c) { c.look.move_layer(c.look.layer.value_or(Layer{}).index - 1); }},
    {'u', [](Controls& c) { c.undo(); }, "U Ctrl-Z", "undo"},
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
      message(session.notice),
      undo_(session.cache_bytes) {
  fit_soup();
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

std::optional<life::World> Controls::world() const {
  const Show& show = playback.show();
  if (const SharedFrame& frame = playback.frame()) {
    return frame->world;
  }
  return show.soup || show.recording || playback.target() != 0 ? std::nullopt : std::optional(show.start);
}

void Controls::fit_soup() {
  const life::Space& space = playback.show().start.space;
  life::Point size = soup.size.value_or(space.size);
  // An unbounded plane must not get the many layers of an earlier soup.
  size.z = playback.show().start.rule.is_planar() ? std::min(size.z, space.size.z) : size.z;
  soup.size = space.boundary == life::Boundary::unbounded ? size : each_axis(size, space.size, std::ranges::min);
}

void Controls::change(const std::function<Show()>& make, const std::string& news) try {
  const Show show = make();
  undo_.push({playback.show(), playback.target(), soup});
  if (show.start.space != playback.show().start.space) {
    look.layer.reset();
  }
  playback.replace(show);
  fit_soup();
  message = news;
} catch (const std::exception& error) {
  message = error.what();
}

void Controls::change_rule(const std::string& text) try {
  const life::Rule rule = life::Rule::parse(text);
  if (const std::optional<life::World> now = world()) {
    change([&] { return with_rule(playback.show(), *now, rule); }, "the rule is now " + rule.to_string());
  }
} catch (const InvalidArgument& error) {
  message = error.what();
}

void Controls::start_example(const life::Rule& rule) {
  if (const std::optional<life::Example> example = life::example_of(rule)) {
    change([&] { return with_example(playback.show(), rule, *example); }, "the rule is now " + rule.to_string());
    soup = example->soup;
    if (!look.layer) {
      playback.play(false);
    }
  }
}

void Controls::reseed() {
  ++soup.seed.value;
  fit_soup();
  change([&] { return reseeded(playback.show(), soup); },
         fmt::format("a soup of density {:.3g} and seed {}", soup.density, soup.seed.value));
}

void Controls::change_space(const life::Space& space) {
  // Where the soup could not be made, as for lack of memory, it is tried in the new space.
  const life::World now = world().value_or(playback.show().start);
  const bool keeps_soup = !world() && playback.show().soup;
  const bool soup_fills_space = soup.size == now.space.size;
  const auto make = [&] {
    const Show show = with_world(playback.show(), in_space(now, space));
    return keeps_soup ? reseeded(show, first_soup(show)) : show;
  };
  change(make, fmt::format("the space is now {}, {}", life::size_text(space.size), to_string(space.boundary)));
  if (soup_fills_space) {
    soup.size = first_soup(with_world(playback.show(), playback.show().start)).size;
  }
}

void Controls::open(const std::string& path) {
  // "-" would wait for standard input.
  change([&] { return with_file(playback.show(), path == "-" ? "./-" : path); }, "opened " + path);
}

void Controls::draw_across(std::optional<std::size_t> axis) {
  look.layer.reset();
  if (const SharedFrame frame = playback.frame(); frame && axis) {
    playback.pause();
    orbits = false;
    look.start_drawing(*frame, *axis);
    message = "The left button draws, and the right one erases. Shift and a drag turn the view.";
  }
}

void Controls::draw(std::span<const life::Point> cells, std::uint8_t state, bool starts_stroke) {
  playback.pause();
  if (std::optional<life::World> now = world()) {
    if (starts_stroke) {
      undo_.push({playback.show(), playback.target(), soup});
    }
    now->pattern = with_cells(now->pattern, cells, state);
    playback.replace(with_world(playback.show(), *now));
  }
}

void Controls::undo() {
  const std::optional<UndoStack::Entry> before = undo_.pop();
  message = before ? "undone" : "there is nothing to undo";
  if (before) {
    if (before->show.start.space != playback.show().start.space) {
      look.layer.reset();
    }
    playback.pause();
    playback.replace(before->show, before->frame);
    soup = before->soup;
  }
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
