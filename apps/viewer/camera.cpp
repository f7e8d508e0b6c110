#include "camera.hpp"

#include <cmath>
#include <numbers>

namespace warpdice::viewer {
namespace {

/// The tangent of half the narrower angle of view.
constexpr double kLens = 0.25;

}  // namespace

Camera::Camera(const Look& look, PictureSize size)
    : stage_(look.stage.value_or(Stage{})),
      centre_{size.width / 2.0, size.height / 2.0},
      pixel_angle_(2 * kLens / std::min(size.width, size.height) / look.zoom) {
  const double yaw = look.yaw * std::numbers::pi / 180;
  const double pitch = look.pitch * std::numbers::pi / 180;
  back_ = {std::cos(pitch) * std::cos(yaw), std::cos(pitch) * std::sin(yaw), std::sin(pitch)};
  right_ = {-std::sin(yaw), std::cos(yaw), 0};
  up_ = {-std::sin(pitch) * std::cos(yaw), -std::sin(pitch) * std::sin(yaw), std::cos(pitch)};
  const auto& [low, high] = stage_;
  const double distance =
      std::hypot(high[0] - low[0], high[1] - low[1], high[2] - low[2]) / 2 * std::hypot(1, 1 / kLens);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    origin_[axis] = (low[axis] + high[axis]) / 2 + distance * back_[axis];
  }
}

Pixel Camera::pixel_of(const Vector& point) const {
  const auto along = [&](const Vector& direction) {
    return (point[0] - origin_[0]) * direction[0] + (point[1] - origin_[1]) * direction[1] +
           (point[2] - origin_[2]) * direction[2];
  };
  const double scale = -1 / (along(back_) * pixel_angle_);
  return {centre_.x + scale * along(right_), centre_.y - scale * along(up_)};
}

bool Camera::is_above(const Layer& layer) const { return origin_[layer.axis] > static_cast<double>(layer.index) + 0.5; }

double Camera::face_of(const Layer& layer) const {
  return static_cast<double>(layer.index + (is_above(layer) ? 1 : 0));
}

std::optional<life::Point> Camera::cell_at(Pixel pixel, const Layer& layer) const {
  const auto direction = [&](std::size_t axis) {
    return pixel_angle_ * ((pixel.x - centre_.x) * right_[axis] + (centre_.y - pixel.y) * up_[axis]) - back_[axis];
  };
  const double distance = (face_of(layer) - origin_[layer.axis]) / direction(layer.axis);
  std::array<std::int64_t, 3> cell{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double place =
        axis == layer.axis ? static_cast<double>(layer.index) : origin_[axis] + distance * direction(axis);
    // A ray along the layer gives NaN, which must fail.
    if (const bool is_inside = distance > 0 && place >= stage_.low[axis] && place < stage_.high[axis]; !is_inside) {
      return std::nullopt;
    }
    cell[axis] = static_cast<std::int64_t>(std::floor(place));
  }
  return life::Point{cell[0], cell[1], cell[2]};
}

}  // namespace warpdice::viewer
