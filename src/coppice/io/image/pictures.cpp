#include "coppice/io/image/pictures.hpp"

#include <fmt/format.h>

#include <limits>

#include "coppice/comm/detail/fail_together.hpp"
#include "coppice/forest/refinement.hpp"
#include "coppice/io/image/png_encoder.hpp"
#include "coppice/io/paraview/sampling.hpp"
#include "coppice/io/whole_file.hpp"
#include "coppice/render/slice_plot.hpp"
#include "coppice/render/surface_plot.hpp"

namespace coppice::detail {
namespace {

void writePng(const std::filesystem::path& file, const Canvas& canvas) {
  static_assert(sizeof(Colour) == 3);
  writeWholeFile(file, encodePng({canvas.width(), canvas.height(), 3}, std::as_bytes(std::span(canvas.pixels()))));
}

void writeOnFirstRank(const std::filesystem::path& file, const Forest& forest, const std::function<Canvas()>& plot) {
  onFirstRank(forest.communicator(), [&] { writePng(file, plot()); });
}

/// Without values, it is grey.
void drawMesh(DepthBuffer& surfaces, const TriangleMesh& mesh, bool isHollow, std::span<const double> values = {}) {
  for (const auto& triangle : mesh.triangles) {
    const auto valueAt = [&](int corner) {
      return values.empty() ? std::numeric_limits<double>::quiet_NaN() : values[triangle.at(corner)];
    };
    const Point& a = mesh.vertices[triangle[0]];
    const Point& b = mesh.vertices[triangle[1]];
    const Point& c = mesh.vertices[triangle[2]];
    const Point outward = cross(b - a, c - a);
    const bool facesAway = surfaces.camera().turned(outward).z > 0;
    if (facesAway && isHollow) continue;
    const Point normal = facesAway ? -outward : outward;
    surfaces.draw({{{a, normal, valueAt(0)}, {b, normal, valueAt(1)}, {c, normal, valueAt(2)}}});
  }
}

}  // namespace

void writeSlicePicture(const std::filesystem::path& file, const Forest& forest, const Grid& grid,
                       const Picture& picture, int normal) {
  const int level = forest.levels() - 1;
  BoundingBox flat = picture.box;
  flat.min[normal] = flat.max[normal] = picture.box.center()[normal];
  const CellInterval window = cellsWithin(grid, level, flat);
  const Plane plane{normal, window.min[normal], window};
  // The plot takes its axes from a grid of the window, and its position from the layer in that.
  const Grid finest = gridOfLevel(grid, level);
  Grid shown{window.size(), finest.spacing, finest.origin + window.min.as<double>() * finest.spacing};
  shown.cells[normal] = finest.cells[normal];
  shown.origin[normal] = finest.origin[normal];
  const Slice slice = gatherSlice(forest, plane, plotSize(shown, plane), picture.colouring, picture.solid);
  writeOnFirstRank(file, forest, [&] { return plotSlice(slice, shown, plane, picture.range, picture.title); });
}

BoundingBox shownSpace(const Grid& grid, const BoundingBox& box) {
  return boundsOf(grid, 0, cellsWithin(grid, 0, box));
}

void writeVortexPicture(const std::filesystem::path& file, const Forest& forest, const Grid& grid,
                        const Picture& picture, const CellData& qCriterion, const VortexView& view,
                        const std::vector<DrawnBody>& bodies) {
  const CellInterval window = cellsWithin(grid, 0, picture.box);
  const BoundingBox space = shownSpace(grid, picture.box);
  DepthBuffer surfaces(plotCamera(space, view.from, view.up));
  const auto draw = [&](const SurfaceTriangle& triangle) { surfaces.draw(triangle); };
  const double largest = traceIsosurface(forest, grid, window, {qCriterion, view.threshold, picture.colouring}, draw);
  // The root of this threshold lies halfway between fluid and solid.
  if (picture.solid) traceIsosurface(forest, grid, window, {*picture.solid, 0.25}, draw);
  surfaces.merge(forest.communicator());
  writeOnFirstRank(file, forest, [&] {
    for (const DrawnBody& body : bodies) drawMesh(surfaces, body.mesh, body.isHollow);
    const std::string caption =
        fmt::format("vortices where Q exceeds {:.4g} /s²; its largest value is {:.3g} /s²", view.threshold, largest);
    return plotSurfaces(surfaces, space, picture.range, picture.title, caption);
  });
}

void writeSurfacePicture(const std::filesystem::path& file, const TriangleMesh& mesh, std::span<const double> values,
                         const Range& range, const std::string& title, const Point& from, int up) {
  const BoundingBox box = mesh.bounds();
  DepthBuffer surfaces(plotCamera(box, from, up));
  drawMesh(surfaces, mesh, false, values);
  writePng(file, plotSurfaces(surfaces, box, range, title, ""));
}

}  // namespace coppice::detail
