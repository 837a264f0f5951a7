#pragma once

#include <array>
#include <functional>
#include <optional>

#include "coppice/core/grid.hpp"
#include "coppice/field/cell_data.hpp"
#include "coppice/forest/forest.hpp"

namespace coppice::detail {

struct SurfacePoint {
  Point position;
  Point normal;      ///< Of any length.
  double value = 0;  ///< What colours it. NaN for none.
};

using SurfaceTriangle = std::array<SurfacePoint, 3>;

/// Where a field that grows as a square does, such as the Q-criterion, passes a positive threshold.
struct Isosurface {
  CellData field;
  double threshold = 1;
  std::optional<CellData> colouring;  ///< Of a vector field, its magnitude.
};

/// Gives `draw` this rank's triangles of the surface within a `window` of level 0, from several threads at once. They
/// face towards the lower values. The surface has no slits between blocks or levels, is closed at the window's faces,
/// and does not depend on the ranks. Returns the field's largest value there, or 0. For 3-D forests; collective.
double traceIsosurface(const Forest& forest, const Grid& grid, const CellInterval& window, const Isosurface& surface,
                       const std::function<void(const SurfaceTriangle&)>& draw);

}  // namespace coppice::detail
