// The rays of the picture, on the host: which cell of a layer is under the pointer, and where a point appears.
#pragma once

#include "look.hpp"
#include "session.hpp"

namespace warpdice::viewer {

/// A place in the picture, from its top left corner.
struct Pixel {
  double x, y;
};

/// It matches ray_colour() in gl/shade.glsl.
class Camera {
 public:
  /// `look` must have a stage.
  Camera(const Look& look, PictureSize size);

  [[nodiscard]] Pixel pixel_of(const Vector& point) const;

  /// Whether the camera is on the side of the higher coordinates.
  [[nodiscard]] bool is_above(const Layer& layer) const;

  /// The coordinate of the layer's side that faces the camera.
  [[nodiscard]] double face_of(const Layer& layer) const;

  /// None if the ray meets that side outside the stage.
  [[nodiscard]] std::optional<life::Point> cell_at(Pixel pixel, const Layer& layer) const;

 private:
  Stage stage_;
  Pixel centre_;
  double pixel_angle_;
  Vector origin_{}, back_{}, right_{}, up_{};
};

}  // namespace warpdice::viewer
