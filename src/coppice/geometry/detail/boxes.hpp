#pragma once

#include <array>
#include <cmath>

#include "coppice/core/detail/infinity.hpp"
#include "coppice/core/grid.hpp"
#include "coppice/core/magnitude.hpp"

namespace coppice::detail {

/// Holds no point, and becomes any box that it is joined with.
inline constexpr BoundingBox emptyBox{{infinity, infinity, infinity}, {-infinity, -infinity, -infinity}};

inline bool isFinite(const Point& point) {
  return std::isfinite(point.x) && std::isfinite(point.y) && std::isfinite(point.z);
}

/// The largest dot product of the vector with a corner of the cube from -1 to 1.
inline double sumOfMagnitudes(const Point& vector) {
  return std::abs(vector.x) + std::abs(vector.y) + std::abs(vector.z);
}

/// The unit vector along or against `normal` that opposes `step`.
inline Point facing(const Point& normal, const Point& step) {
  return normal / (dot(normal, step) > 0 ? -magnitude(normal) : magnitude(normal));
}

/// A flat box is not empty.
constexpr bool isEmpty(const BoundingBox& box) {
  return box.max.x < box.min.x || box.max.y < box.min.y || box.max.z < box.min.z;
}

constexpr BoundingBox joined(const BoundingBox& a, const BoundingBox& b) {
  return {componentMin(a.min, b.min), componentMax(a.max, b.max)};
}

constexpr BoundingBox joined(const BoundingBox& box, const Point& point) { return joined(box, {point, point}); }

constexpr BoundingBox boundsOf(const std::array<Point, 3>& corners) {
  return joined(joined({corners[0], corners[0]}, corners[1]), corners[2]);
}

/// Also where they only touch.
constexpr bool overlap(const BoundingBox& a, const BoundingBox& b) {
  return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.y <= b.max.y && b.min.y <= a.max.y && a.min.z <= b.max.z &&
         b.min.z <= a.max.z;
}

constexpr BoundingBox intersection(const BoundingBox& a, const BoundingBox& b) {
  return {componentMax(a.min, b.min), componentMin(a.max, b.max)};
}

/// The area of the box seen along x.
constexpr double frontOf(const BoundingBox& box) {
  const Point size = box.max - box.min;
  return isEmpty(box) || size.y == 0 || size.z == 0 ? 0 : size.y * size.z;
}

}  // namespace coppice::detail
