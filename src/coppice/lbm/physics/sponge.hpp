#pragma once

#include <algorithm>

#include "coppice/core/vector3.hpp"
#include "coppice/device/kernel.hpp"

namespace coppice::lbm::detail {

/// The cells before the outflow faces, in which the viscosity rises with the square of the depth.
struct Sponge {
  int width = 0;
  Vector3<int> clearFrom;  ///< The global indices between which an axis has no sponge.
  Vector3<int> clearTo;

  /// A ghost cell beyond a face has the depth of the cell that it mirrors.
  COPPICE_KERNEL int depth(int axis, int index) const {
    const int before = clearFrom[axis] - index;
    const int beyond = index - clearTo[axis];
    const int deepest = width;
    return std::min(std::max(std::max(before, beyond), 0), deepest);
  }
  COPPICE_KERNEL int depth(const Vector3<int>& cell) const {
    return std::max(depth(0, cell.x), std::max(depth(1, cell.y), depth(2, cell.z)));
  }
};

}  // namespace coppice::lbm::detail
