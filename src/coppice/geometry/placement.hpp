#pragma once

#include "coppice/core/vector3.hpp"

namespace coppice {

/// Moves a shape: scales it, rotates it about x, then y, then z, all about the origin, and then translates it.
/// Shapes throw InputError unless the scale is positive and all numbers are finite.
struct Placement {
  double scale = 1;
  Point rotationDegrees;  ///< By the right-hand rule. Multiples of 90 are exact.
  Point translation;

  Point apply(const Point& point) const;
  Placement followedBy(const Placement& next) const;
  Placement inverse() const;

  /// A rotation about a line through `center`, along x, y or z.
  static Placement turn(const Point& center, int axis, double degrees);
};

}  // namespace coppice
