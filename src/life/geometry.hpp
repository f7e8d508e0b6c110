// Arithmetic on points and boxes.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "warpdice/life/pattern.hpp"

namespace warpdice::life {

inline Point each_axis(Point a, Point b, const auto& combine) {
  return {combine(a.x, b.x), combine(a.y, b.y), combine(a.z, b.z)};
}

inline Point cube(std::int64_t side) { return {side, side, side}; }
inline Point operator+(Point a, Point b) { return each_axis(a, b, std::plus{}); }
inline Point operator-(Point a, Point b) { return each_axis(a, b, std::minus{}); }
inline Point operator*(std::int64_t factor, Point point) { return each_axis(cube(factor), point, std::multiplies{}); }
inline std::int64_t min_of(Point point) { return std::min({point.x, point.y, point.z}); }
inline std::int64_t max_of(Point point) { return std::max({point.x, point.y, point.z}); }

inline Point size_of(const Box& box) { return box.high - box.low + cube(1); }
inline Box box_at(Point corner, Point size) { return {corner, corner + size - cube(1)}; }
inline double volume_of(Point size) {
  return static_cast<double>(size.x) * static_cast<double>(size.y) * static_cast<double>(size.z);
}

inline Box operator+(const Box& box, Point way) { return {box.low + way, box.high + way}; }

/// The smallest box around both.
inline Box joined(const Box& a, const Box& b) {
  return {each_axis(a.low, b.low, std::ranges::min), each_axis(a.high, b.high, std::ranges::max)};
}

/// On a torus, the point wraps around. It may move by less than the size.
inline Point moved(Point point, Point shift, const Space& space) {
  return space.boundary == Boundary::torus ? each_axis(point + shift + space.size, space.size, std::modulus{})
                                           : point + shift;
}

inline bool contains(const Box& box, Point point) {
  const auto within = [](std::int64_t low, std::int64_t value, std::int64_t high) {
    return low <= value && value <= high;
  };
  return within(box.low.x, point.x, box.high.x) && within(box.low.y, point.y, box.high.y) &&
         within(box.low.z, point.z, box.high.z);
}

inline bool contains(const Box& box, const Box& inner) { return contains(box, inner.low) && contains(box, inner.high); }

inline constexpr Box kAllPlaces{{-kReach, -kReach, -kReach}, {kReach - 1, kReach - 1, kReach - 1}};

/// Where cells may be.
inline Box box_of(const Space& space) {
  return space.boundary == Boundary::unbounded ? kAllPlaces : box_at({}, space.size);
}

inline std::string point_text(Point point) { return fmt::format("({}, {}, {})", point.x, point.y, point.z); }
inline std::string size_text(Point size) { return fmt::format("{} x {} x {}", size.x, size.y, size.z); }

}  // namespace warpdice::life
