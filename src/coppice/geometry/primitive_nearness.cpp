// Whether the surface of a primitive meets a box. Each is convex, so it holds a box if it holds the corners.
#include <algorithm>
#include <cmath>

#include "coppice/geometry/detail/boxes.hpp"
#include "coppice/geometry/detail/surface_meets.hpp"
#include "coppice/geometry/primitives.hpp"

namespace coppice {
namespace {

using detail::cornersOf;

double distanceTo(const BoundingBox& box, const Point& point) {
  return magnitude(point - componentMin(componentMax(point, box.min), box.max));
}

/// By ternary search, as the distance is convex along the line.
double distanceToLine(const BoundingBox& box, const Point& start, const Point& direction) {
  const auto distanceAt = [&](double along) { return distanceTo(box, start + along * direction); };
  double low = dot(box.center() - start, direction) - magnitude(box.max - box.min);
  double high = dot(box.center() - start, direction) + magnitude(box.max - box.min);
  for (int round = 0; round < 64; ++round) {
    const double third = (high - low) / 3;
    if (distanceAt(low + third) < distanceAt(high - third)) {
      high -= third;
    } else {
      low += third;
    }
  }
  return distanceAt(low);
}

}  // namespace

bool Sphere::surfaceMeets(const BoundingBox& box) const {
  const auto isInside = [&](const Point& corner) { return magnitude(corner - center_) < radius_; };
  return distanceTo(box, center_) <= radius_ && !std::ranges::all_of(cornersOf(box), isInside);
}

bool Cylinder::surfaceMeets(const BoundingBox& box) const {
  const auto isInside = [&](const Point& corner) { return magnitude(cross(corner - center_, direction_)) < radius_; };
  return detail::overlap(box, bounds()) && !std::ranges::all_of(cornersOf(box), isInside) &&
         distanceToLine(box, center_, direction_) <= radius_ * (1 + 1e-9);
}

bool Box::surfaceMeets(const BoundingBox& box) const {
  const auto isInside = [&](const Point& corner) {
    const Point offset = corner - center_;
    return std::abs(dot(offset, axes_[0])) < halfSize_.x && std::abs(dot(offset, axes_[1])) < halfSize_.y &&
           std::abs(dot(offset, axes_[2])) < halfSize_.z;
  };
  std::array<Point, 8> own = cornersOf({-halfSize_, halfSize_});
  for (Point& corner : own) corner = center_ + corner.x * axes_[0] + corner.y * axes_[1] + corner.z * axes_[2];
  return detail::hullMeets(own, axes_, box) && !std::ranges::all_of(cornersOf(box), isInside);
}

}  // namespace coppice
