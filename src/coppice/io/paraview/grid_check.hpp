#pragma once

#include <cmath>

#include "coppice/core/error.hpp"
#include "coppice/core/grid.hpp"
#include "coppice/core/text.hpp"
#include "coppice/forest/forest.hpp"

namespace coppice::detail {

/// Throws `UsageError` unless the grid gives each of the forest's cells a place of its own.
inline void checkGrid(const Grid& grid, const Forest& forest) {
  if (grid.cells != forest.cells()) {
    throw UsageError("the grid has " + sizeText(grid.cells) + " cells and the forest " + sizeText(forest.cells()));
  }
  const BoundingBox bounds = grid.bounds();
  for (int axis = 0; axis < 3; ++axis) {
    const double length = bounds.max[axis] - bounds.min[axis];
    if (!std::isfinite(length) || length <= 0) throw UsageError("a grid cannot span " + toText(bounds));
  }
}

}  // namespace coppice::detail
