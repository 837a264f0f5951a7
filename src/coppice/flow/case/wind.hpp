#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "coppice/core/grid.hpp"

namespace coppice::flow {

/// The stream that the bodies stand in.
struct Wind {
  Point direction{1, 0, 0};  ///< A unit vector: that of the drag.
  double speed = 0;          ///< 0 if none is prescribed, as when a force drives the flow.

  std::optional<Point> up;

  /// That of the lift: `up`, or across the wind, as near as can be to y in 2-D and to z in 3-D.
  Point liftDirection(int dimensions) const;
};

/// The axis that lies nearest to a direction.
inline int chiefAxis(const Point& direction) {
  return std::ranges::max({0, 1, 2}, {}, [&](int axis) { return std::abs(direction[axis]); });
}

/// A box's extent along a unit vector.
inline double lengthAlong(const BoundingBox& box, const Point& direction) {
  return dot(box.max - box.min, componentMax(direction, -direction));
}

/// The unit vector along another, without the components that round-off has left.
Point directionOf(Point vector);

}  // namespace coppice::flow
