// The neighbourhoods as sets of offsets, and the linear maps that leave them as they are.
#pragma once

#include <span>
#include <vector>

#include "life/geometry.hpp"
#include "warpdice/life.hpp"

namespace warpdice::life {

std::vector<Point> offsets_of(Neighbourhood neighbourhood);

/// A linear map of the grid, given by the images of the three unit vectors.
struct Transform {
  Point x, y, z;

  Point operator()(Point point) const { return point.x * x + point.y * y + point.z * z; }
  bool operator==(const Transform&) const = default;
};

/// Whether it maps the neighbourhood onto itself, and so commutes with every rule on it.
bool preserves(const Transform& transform, Neighbourhood neighbourhood);

/// All such maps: the 48 of the cube, or the 8 of the square for `planar`. The 48 of `hexahedral` are sheared, as its
/// grid is.
std::span<const Transform> symmetries_of(Neighbourhood neighbourhood);

std::vector<Transform> group_of(Symmetry symmetry);

}  // namespace warpdice::life
