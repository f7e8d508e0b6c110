// Drawing and erasing cells with the mouse.
#pragma once

#include "window/controls.hpp"

namespace warpdice::viewer {

class Pen {
 public:
  /// Shows the grid of the layer that is being drawn on, and acts on the buttons. The picture starts at `left`, in
  /// ImGui's units.
  void follow_mouse(Controls& controls, float left);

 private:
  /// The cell at which the stroke has arrived, while the pointer is on the layer.
  std::optional<life::Point> last_;
  bool is_in_stroke_ = false;
};

}  // namespace warpdice::viewer
