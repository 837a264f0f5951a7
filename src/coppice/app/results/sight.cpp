#include "coppice/app/results/sight.hpp"

#include <algorithm>
#include <cmath>

#include "coppice/geometry/detail/boxes.hpp"

namespace coppice::detail {
namespace {

/// In cells. A pressure tap on a curved surface lies a little inside or outside of the facets that stand for it.
constexpr double tapDepth = 0.1;

/// Whether the shape holds the point, and all within `tapDepth` of it.
bool buries(const Shape& shape, const Grid& grid, const Point& point) {
  const Cell cells{3, 3, grid.cells.z > 1 ? 3 : 1};
  const double spacing = tapDepth * grid.spacing;
  const Grid around{cells, spacing, point - cells.as<double>() * (spacing / 2)};
  std::vector<std::uint16_t> labels(product(cells));
  shape.voxelize(around, around.interval(), 1, labels);
  return std::ranges::count(labels, 0) == 0;
}

bool hides(const Shape& shape, const Grid& grid, const Cell& cell, const Point& point) {
  constexpr double roundOff = 1e-6;
  Point from = grid.center(cell);
  if (grid.cells.z == 1) from.z = point.z;
  if (from == point) return false;
  const std::optional<SurfaceHit> hit = shape.firstHit(from, point);
  return hit && (1 - hit->fraction) * std::abs(dot(point - from, hit->normal)) > roundOff * grid.spacing;
}

}  // namespace

std::vector<WeightedCell> weightsInSight(const Grid& grid, const Point& point,
                                         const std::function<bool(const Cell&)>& isUsable,
                                         std::span<const std::shared_ptr<const Shape>> walls) {
  const CellInterval reach = interpolationReach(grid, point);
  std::vector<const Shape*> near;
  for (const auto& wall : walls) {
    if (overlap(wall->bounds(), {grid.center(reach.min), grid.center(reach.max)})) near.push_back(wall.get());
  }
  bool nearSolid = false;
  const auto isFluid = [&](const Cell& cell) {
    const bool usable = isUsable(cell);
    nearSolid = nearSolid || !usable;
    return usable;
  };
  std::vector<WeightedCell> unhidden = interpolationWeights(grid, point, isFluid);
  if (near.empty() || unhidden.empty()) return unhidden;
  if (nearSolid && std::ranges::any_of(near, [&](const Shape* wall) { return buries(*wall, grid, point); })) return {};

  const std::vector<WeightedCell> seen = interpolationWeights(grid, point, [&](const Cell& cell) {
    return isUsable(cell) &&
           std::ranges::none_of(near, [&](const Shape* wall) { return hides(*wall, grid, cell, point); });
  });
  // A tap just below a thick body's surface sees no cell. Nor does a point within a sheet, which has no side.
  return seen.empty() && nearSolid ? unhidden : seen;
}

}  // namespace coppice::detail
