#pragma once

#include <array>

#include "coppice/geometry/placement.hpp"

namespace coppice::detail {

/// A placement with its rotation worked out.
class Transform {
 public:
  /// Throws InputError for a placement that cannot be used.
  explicit Transform(const coppice::Placement& placement);

  Point apply(const Point& point) const {
    const Point scaled = point * scale_;
    return axes_[0] * scaled.x + axes_[1] * scaled.y + axes_[2] * scaled.z + translation_;
  }

  /// Where the unit vectors along x, y and z point after the rotation.
  const std::array<Point, 3>& axes() const { return axes_; }

 private:
  double scale_;
  std::array<Point, 3> axes_{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Point translation_;
};

}  // namespace coppice::detail
