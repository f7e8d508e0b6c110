#include "window/drawing.hpp"

#include <imgui.h>

#include <cmath>

#include "camera.hpp"

namespace warpdice::viewer {
namespace {

/// Draws over the picture, on the side of the layer that faces the camera.
class Overlay {
 public:
  Overlay(const Camera& camera, const Layer& layer, float left)
      : camera_(camera), layer_(layer), left_(left), u_((layer.axis + 1) % 3), v_((layer.axis + 2) % 3) {}

  /// On a large stage, it draws a line only for every few cells.
  void draw_grid(const Stage& stage) const {
    constexpr double kMaxLines = 128;
    const auto& [low, high] = stage;
    const double spacing = std::ceil(std::max(high[u_] - low[u_], high[v_] - low[v_]) / kMaxLines);
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    for (int line = 1; line < kMaxLines; ++line) {
      if (const double u = low[u_] + line * spacing; u < high[u_]) {
        list.AddLine(at(u, low[v_]), at(u, high[v_]), IM_COL32(160, 170, 230, 60));
      }
      if (const double v = low[v_] + line * spacing; v < high[v_]) {
        list.AddLine(at(low[u_], v), at(high[u_], v), IM_COL32(160, 170, 230, 60));
      }
    }
    draw_outline(low, high, IM_COL32(160, 170, 230, 200));
  }

  void draw_cursor(life::Point cell) const {
    const Vector low{static_cast<double>(cell.x), static_cast<double>(cell.y), static_cast<double>(cell.z)};
    draw_outline(low, {low[0] + 1, low[1] + 1, low[2] + 1}, IM_COL32_WHITE);
  }

 private:
  [[nodiscard]] ImVec2 at(double u, double v) const {
    Vector point{};
    point[layer_.axis] = camera_.face_of(layer_);
    point[u_] = u;
    point[v_] = v;
    const Pixel pixel = camera_.pixel_of(point);
    return {left_ + static_cast<float>(pixel.x), static_cast<float>(pixel.y)};
  }

  void draw_outline(const Vector& low, const Vector& high, ImU32 colour) const {
    ImGui::GetBackgroundDrawList()->AddQuad(at(low[u_], low[v_]), at(high[u_], low[v_]), at(high[u_], high[v_]),
                                            at(low[u_], high[v_]), colour, 1.5F);
  }

  const Camera& camera_;
  Layer layer_;
  float left_;
  /// The two axes within the layer.
  std::size_t u_, v_;
};

}  // namespace

void Pen::follow_mouse(Controls& controls, float left) {
  const ImGuiIO& io = ImGui::GetIO();
  const Look& look = controls.look;
  const PictureSize size{static_cast<int>(io.DisplaySize.x - left), static_cast<int>(io.DisplaySize.y)};
  if (!look.layer || !look.stage || size.width <= 0 || size.height <= 0) {
    *this = {};
    return;
  }
  const Camera camera(look, size);
  const Overlay overlay(camera, *look.layer, left);
  overlay.draw_grid(*look.stage);
  const std::optional<life::Point> cell = io.WantCaptureMouse || io.KeyShift || !ImGui::IsMousePosValid()
                                              ? std::nullopt
                                              : camera.cell_at({io.MousePos.x - left, io.MousePos.y}, *look.layer);
  if (cell) {
    overlay.draw_cursor(*cell);
  }
  const bool draws = ImGui::IsMouseDown(ImGuiMouseButton_Left);
  if (!draws && !ImGui::IsMouseDown(ImGuiMouseButton_Right)) {
    *this = {};
    return;
  }
  if (cell && cell != last_) {
    controls.draw(cells_between(last_.value_or(*cell), *cell), draws ? 1 : 0, !is_in_stroke_);
    is_in_stroke_ = true;
  }
  last_ = cell;
}

}  // namespace warpdice::viewer
