#include "look.hpp"

#include <algorithm>
#include <cmath>

#include "life/geometry.hpp"

namespace warpdice::viewer {
namespace {

Vector vector_of(life::Point point) {
  return {static_cast<double>(point.x), static_cast<double>(point.y), static_cast<double>(point.z)};
}

Stage stage_around(const life::Box& box) { return {vector_of(box.low), vector_of(box.high + life::cube(1))}; }

/// It returns nothing for an unbounded space without cells.
std::optional<Stage> stage_of(const Frame& frame) {
  constexpr std::int64_t kSmallGrid = 64;
  constexpr std::int64_t kMargin = 3;
  const life::Space& space = frame.world.space;
  const std::optional<life::Box>& bounds = frame.summary.bounds;
  const std::int64_t extent = bounds ? life::max_of(life::size_of(*bounds)) : 0;
  if (space.boundary != life::Boundary::unbounded && life::max_of(space.size) <= std::max(kSmallGrid, 4 * extent)) {
    return stage_around(life::box_of(space));
  }
  if (!bounds) {
    return std::nullopt;
  }
  return stage_around({bounds->low - life::cube(kMargin), bounds->high + life::cube(kMargin)});
}

}  // namespace

void Look::turn(double by_yaw, double by_pitch) {
  yaw = std::fmod(yaw + by_yaw, 360);
  pitch = std::clamp(pitch + by_pitch, -90.0, 90.0);
}

void Look::zoom_by(double factor) { zoom = std::clamp(zoom * factor, kMinZoom, kMaxZoom); }

void Look::start_drawing(const Frame& frame, std::size_t axis) {
  constexpr std::int64_t kSmallGrid = 64;
  constexpr std::int64_t kMargin = 8;
  const life::World& world = frame.world;
  const life::Point middle = each_axis(world.space.size, life::cube(2), std::divides{});
  const life::Box cells = frame.summary.bounds.value_or(life::Box{middle, middle});
  const life::Point margin{kMargin, kMargin, world.rule.is_planar() ? 0 : kMargin};
  const life::Box all = life::box_of(world.space);
  stage = stage_around(life::max_of(life::size_of(all)) <= kSmallGrid
                           ? all
                           : life::Box{each_axis(cells.low - margin, all.low, std::ranges::max),
                                       each_axis(cells.high + margin, all.high, std::ranges::min)});
  const double centre = (vector_of(cells.low)[axis] + vector_of(cells.high)[axis]) / 2;
  layer = Layer{axis, static_cast<std::int64_t>(std::floor(centre))};
}

void Look::move_layer(std::int64_t index) {
  if (layer && stage) {
    layer->index = std::clamp(index, static_cast<std::int64_t>(stage->low[layer->axis]),
                              static_cast<std::int64_t>(stage->high[layer->axis]) - 1);
  }
}

void Look::follow(const Frame& frame, double seconds) {
  if (layer) {
    return;
  }
  const Stage goal = stage_of(frame).value_or(stage.value_or(stage_around(life::box_at({}, frame.world.space.size))));
  Stage eased = stage.value_or(goal);
  constexpr double kSecondsToSettle = 0.25;
  const double share = -std::expm1(-seconds / kSecondsToSettle);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    // It never lags so far that the cells are out of sight, and it comes to rest.
    const double reach = (goal.high[axis] - goal.low[axis]) / 2;
    const auto ease = [&](double from, double to) {
      const double lag = std::clamp((from - to) * (1 - share), -reach / 2, reach / 2);
      return std::abs(lag) < reach / 1000 ? to : to + lag;
    };
    eased.low[axis] = ease(eased.low[axis], goal.low[axis]);
    eased.high[axis] = ease(eased.high[axis], goal.high[axis]);
  }
  stage = eased;
}

}  // namespace warpdice::viewer
