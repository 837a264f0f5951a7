#pragma once

#include <functional>
#include <vector>

#include "coppice/core/grid.hpp"

// Cells here are not wrapped at periodic faces, and may lie outside the domain.
namespace coppice::detail {

struct WeightedCell {
  Cell cell;
  double weight = 0;
};

/// The cells that the value at a point may be made from: two on either side.
CellInterval interpolationReach(const Grid& grid, const Point& point);

/// The value at a point as a sum over usable cells: trilinear where all those around it are usable, and otherwise a
/// weighted least-squares linear fit, which extrapolates to a surface. Empty where none of those around it is usable.
std::vector<WeightedCell> interpolationWeights(const Grid& grid, const Point& point,
                                               const std::function<bool(const Cell&)>& isUsable);

}  // namespace coppice::detail
