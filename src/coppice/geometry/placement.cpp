#include "coppice/geometry/placement.hpp"

#include <cmath>
#include <numbers>

#include "coppice/geometry/detail/transform.hpp"

namespace coppice {
namespace {

/// Of the rotation that takes the unit vectors to `axes`.
Point anglesOf(const std::array<Point, 3>& axes) {
  const auto [x, y, z] = axes;
  const double level = std::hypot(x.x, x.y);
  // With x upright, the first and the last rotation have the same axis.
  const bool isUpright = level < 1e-8;
  return Point{isUpright ? std::atan2(-z.y, y.y) : std::atan2(y.z, z.z), std::atan2(-x.z, level),
               isUpright ? 0 : std::atan2(x.y, x.x)} *
         (180 / std::numbers::pi);
}

}  // namespace

Point Placement::apply(const Point& point) const { return detail::Transform(*this).apply(point); }

Placement Placement::followedBy(const Placement& next) const {
  const detail::Transform rotation({.rotationDegrees = next.rotationDegrees});
  std::array<Point, 3> axes = detail::Transform(*this).axes();
  for (Point& axis : axes) axis = rotation.apply(axis);
  return {scale * next.scale, anglesOf(axes), next.apply(translation)};
}

Placement Placement::inverse() const {
  const auto [x, y, z] = detail::Transform(*this).axes();
  Placement back{1 / scale, anglesOf({{{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}}})};
  back.translation = -back.apply(translation);
  return back;
}

Placement Placement::turn(const Point& center, int axis, double degrees) {
  Placement turned;
  turned.rotationDegrees[axis] = degrees;
  turned.translation = center - turned.apply(center);
  return turned;
}

}  // namespace coppice
