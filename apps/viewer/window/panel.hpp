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

  std::array<char, 256> rule_text_{};
  /// The rule that the text was last set to.
  std::optional<life::Rule> rule_;
};

/// Call it once, after the context is made. `scale` is the screen's content scale.
void set_panel_style(float scale);

}  // namespace warpdice::viewer
