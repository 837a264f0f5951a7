#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "coppice/core/grid.hpp"
#include "coppice/field/cell_data.hpp"
#include "coppice/forest/forest.hpp"
#include "coppice/geometry/triangle_mesh.hpp"
#include "coppice/render/ticks.hpp"

// Pictures of fields as PNG files, which no decomposition shows in. A rank holds the picture and a few million cells at
// most. Those of fields are collective, and a failure is an `Error` on all ranks.
namespace coppice::detail {

struct Picture {
  std::string title;
  CellData colouring;             ///< Of a vector field, its magnitude.
  std::optional<Range> range;     ///< Default: that of the values shown.
  BoundingBox box;                ///< The part of the domain that is shown.
  std::optional<CellData> solid;  ///< Cells where this is not zero are grey.
};

/// The layer of cells that holds the middle of the box.
void writeSlicePicture(const std::filesystem::path& file, const Forest& forest, const Grid& grid,
                       const Picture& picture, int normal);

struct VortexView {
  double threshold = 1;  ///< Of the Q-criterion, in 1/s².
  Point from;            ///< The direction in which the viewer stands.
  int up = 2;
};

struct DrawnBody {
  TriangleMesh mesh;
  bool isHollow = false;  ///< Its walls are left out where they would hide the inside.
};

/// The space that `writeVortexPicture` shows for a box: that of whole cells of level 0.
BoundingBox shownSpace(const Grid& grid, const BoundingBox& box);

/// The surface on which the Q-criterion has the view's threshold, and the bodies, which only rank 0 needs. For 3-D.
void writeVortexPicture(const std::filesystem::path& file, const Forest& forest, const Grid& grid,
                        const Picture& picture, const CellData& qCriterion, const VortexView& view,
                        const std::vector<DrawnBody>& bodies);

/// A surface, coloured by a value at each vertex. Not collective.
void writeSurfacePicture(const std::filesystem::path& file, const TriangleMesh& mesh, std::span<const double> values,
                         const Range& range, const std::string& title, const Point& from, int up);

}  // namespace coppice::detail
