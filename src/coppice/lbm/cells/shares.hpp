#pragma once

#include <vector>

#include "coppice/geometry/shape.hpp"

namespace coppice::lbm::detail {

/// The share of each cell's volume that lies in a shape, by `cells.indexOf`. It depends on the grid and the cell alone.
/// Empty if the shape is nowhere near. A null shape fills all space.
std::vector<double> sharesInside(const Shape* shape, const Grid& grid, const CellInterval& cells);

}  // namespace coppice::lbm::detail
