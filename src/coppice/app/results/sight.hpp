#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "coppice/app/results/interpolation.hpp"
#include "coppice/geometry/shape.hpp"

namespace coppice::detail {

/// As `interpolationWeights`, from the usable cells that no wall hides from the point. A point on a surface sees the
/// fluid there, and one inside a body gets no weights.
std::vector<WeightedCell> weightsInSight(const Grid& grid, const Point& point,
                                         const std::function<bool(const Cell&)>& isUsable,
                                         std::span<const std::shared_ptr<const Shape>> walls);

}  // namespace coppice::detail
