// How a frame is looked at: the camera, the cut and the colours.
#pragma once

#include <array>
#include <optional>

#include "show.hpp"

namespace warpdice::viewer {

enum class Colouring : std::uint8_t { state, position };

using Vector = std::array<double, 3>;

/// The box that the camera circles, in cells.
struct Stage {
  Vector low{}, high{};
  bool operator==(const Stage&) const = default;
};

/// The layer of cells that is being drawn on.
struct Layer {
  std::size_t axis = 2;
  std::int64_t index = 0;
  bool operator==(const Layer&) const = default;
};

inline constexpr double kMinZoom = 0.25;
inline constexpr double kMaxZoom = 64;

struct Look {
  /// In degrees, around z and above the floor.
  double yaw = 35, pitch = 25;
  double zoom = 1;
  /// The share of the stage that is kept along each axis, from its low side.
  Vector kept{1, 1, 1};
  /// By default, cells are coloured by state if the rule has decay, and otherwise by position.
  std::optional<Colouring> colouring = std::nullopt;
  std::optional<Stage> stage = std::nullopt;
  /// While there is one, the stage stands still, and the cells between it and the camera are hidden.
  std::optional<Layer> layer = std::nullopt;
  bool operator==(const Look&) const = default;

  void turn(double by_yaw, double by_pitch);
  void zoom_by(double factor);

  /// Eases the stage towards the frame's: its grid, or the box of its cells where they would be lost in the grid.
  void follow(const Frame& frame, double seconds);

  /// Sets a stage with room around the cells, and takes the layer in its middle.
  void start_drawing(const Frame& frame, std::size_t axis);

  /// Moves the layer, within the stage.
  void move_layer(std::int64_t index);

  [[nodiscard]] Colouring colouring_for(const life::Rule& rule) const {
    return colouring.value_or(rule.states() > 2 ? Colouring::state : Colouring::position);
  }
};

/// The unit is degrees a second.
inline constexpr double kOrbitSpeed = 12;

}  // namespace warpdice::viewer
