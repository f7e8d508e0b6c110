// A GLFW window with an OpenGL context and Dear ImGui.
#pragma once

#include <string>
#include <vector>

#include "session.hpp"

struct GLFWwindow;

namespace warpdice::viewer {

class Window {
 public:
  /// Throws, with what to do, where there is no display or no OpenGL 3.3.
  explicit Window(PictureSize size);
  ~Window();
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  /// Takes the events, waiting a little for one if `may_rest`, and starts ImGui's frame. Returns the keys that were
  /// pressed outside its text fields, as a Binding has them.
  std::vector<int> begin_frame(bool may_rest);

  /// The file that was dropped on the window since the last call, if any.
  std::optional<std::string> take_dropped_file();

  /// Draws ImGui's part over what is there, and shows it all.
  void end_frame(const std::string& title);

  [[nodiscard]] bool is_closed() const;
  [[nodiscard]] PictureSize pixels() const;

 private:
  struct Events {
    std::vector<int> keys;
    std::optional<std::string> dropped_file;
  };

  static Events& events_of(GLFWwindow* window);
  static void add_key(GLFWwindow* window, int key);

  GLFWwindow* window_;
  Events events_;
  std::string title_;
};

}  // namespace warpdice::viewer
