#pragma once

#include <array>

#include "coppice/geometry/triangle_mesh.hpp"

namespace coppice {

/// A surface as it is seen along a direction.
struct Projection {
  double area = 0;
  /// With the gaps filled that have surface on both sides: for a duct, its outline.
  double filledArea = 0;
  /// Two unit vectors across the direction, the first with no part along z, and the surface's extent along each.
  std::array<Point, 2> axes;
  std::array<double, 2> extents{};
};

/// `direction` is a unit vector. The areas are summed over 1024 lines.
Projection project(const TriangleMesh& mesh, const Point& direction);

}  // namespace coppice
