// The window's state, and what its keys and its panel do to it.
#pragma once

#include <future>
#include <list>
#include <span>
#include <string>

#include "edits.hpp"
#include "gl/picture.hpp"
#include "playback.hpp"
#include "session.hpp"

namespace warpdice::viewer {

class Controls {
 public:
  explicit Controls(const Session& session);

  /// Advances the playback and the camera, and reports the files that have finished saving.
  void tick(double seconds);

  void toggle_play();
  void change_speed(bool faster);
  void toggle_colouring();
  /// Cuts the volume in half along an axis, or undoes the cut.
  void toggle_cut(std::size_t axis);

  /// Goes on from the cells on the screen. A bad rule only sets the message.
  void change_rule(const std::string& text);
  /// Starts a named rule from its own start.
  void start_example(const life::Rule& rule);
  void reseed();
  /// Keeps the cells around the middle, as far as they fit.
  void change_space(const life::Space& space);
  void open(const std::string& path);

  /// Starts to draw on a layer across that axis, or without one, stops.
  void draw_across(std::optional<std::size_t> axis);
  /// Sets the cells to a state. `starts_stroke` makes it a new step for undo().
  void draw(std::span<const life::Point> cells, std::uint8_t state, bool starts_stroke);
  /// Takes back a stroke, or a change of the rule, the soup, the space or the file.
  void undo();

  /// These write to the working folder on other threads, under names that are not taken.
  void save_pattern();
  void save_picture(Picture picture);

  /// Waits for the files that are being saved, and throws if one failed.
  void finish_saving();

  Playback playback;
  Look look;
  /// The soup that reseed() makes, with the next seed.
  life::Soup soup;
  bool orbits;
  bool shows_panel = true;
  bool wants_picture = false;
  bool wants_to_quit = false;
  std::string message;

 private:
  /// The cells on the screen, or those that are about to be.
  [[nodiscard]] std::optional<life::World> world() const;
  /// Goes on with the show that `make` returns. If that throws, it only sets the message.
  void change(const std::function<Show()>& make, const std::string& news);
  void fit_soup();

  /// `write` gets the file's name.
  void save(const std::string& extension, std::function<void(const std::string&)> write);

  UndoStack undo_;
  std::list<std::shared_future<std::string>> saving_;
};

/// GLFW's key, or a small letter as the keyboard's layout gives it.
struct Binding {
  int key;
  void (*act)(Controls&);
  /// What the panel says of it, unless it shares its line with the one before.
  const char* name = nullptr;
  const char* meaning = nullptr;
};

std::span<const Binding> bindings();

}  // namespace warpdice::viewer
