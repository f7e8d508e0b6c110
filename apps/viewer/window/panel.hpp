// The panel at the window's left, in Dear ImGui.
#pragma once

#include <array>

#include "window/controls.hpp"

namespace warpdice::viewer {

class Panel {
 public:
  /// The width is in ImGui's units.
  static float width();

  void draw(Controls& controls);

 private:
  void draw_rule(Controls& controls);
  void draw_space(Controls& controls);
  void draw_files(Controls& controls);

  std::array<char, 256> rule_text_{};
  /// The rule that the text was last set to.
  std::optional<life::Rule> rule_;
  std::string rule_name_;
  /// The size as it is being typed, and the space that it was last set to.
  std::array<int, 3> sides_{};
  std::optional<life::Space> space_;
  std::array<char, 4096> path_{};
};

/// Call it once, after the context is made. `scale` is the screen's content scale.
void set_panel_style(float scale);

}  // namespace warpdice::viewer
