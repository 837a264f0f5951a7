// What a body's coefficients refer to.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "coppice/flow/case/flow_case.hpp"
#include "coppice/flow/scenario/bodies.hpp"
#include "coppice/geometry/detail/boxes.hpp"
#include "coppice/geometry/projection.hpp"
#include "coppice/geometry/voxel_shape.hpp"

namespace coppice::flow {
namespace {

struct Front {
  double area = 0;
  double width = 0;
};

/// The lesser extent across the wind. That along a cylinder is the domain's, and says nothing of the body.
double lesserWidth(const BoundingBox& bounds, const std::array<Point, 2>& axes, const std::array<double, 2>& extents) {
  Point endless;
  for (int axis = 0; axis < 3; ++axis) endless[axis] = std::isfinite(bounds.max[axis]) ? 0 : 1;
  const bool first = std::abs(dot(endless, axes[0])) > 0.5;
  const bool second = std::abs(dot(endless, axes[1])) > 0.5;
  return first == second ? std::min(extents[0], extents[1]) : extents.at(first ? 1 : 0);
}

/// The sides of a staircase that face up the axes, in blocks of cells if it has very many.
TriangleMesh staircaseOf(const Shape& shape, const BoundingBox& box, double spacing) {
  constexpr double mostCells = 128;
  const Point size = box.max - box.min;
  Grid grid{.spacing = spacing * std::ceil(std::max({size.x, size.y, size.z, spacing}) / spacing / mostCells),
            .origin = box.min};
  for (int axis = 0; axis < 3; ++axis) grid.cells[axis] = std::max(1LL, std::llround(size[axis] / grid.spacing));
  const CellInterval cells = grid.interval();
  std::vector<std::uint16_t> solid(cells.cellCount());
  shape.voxelize(grid, cells, 1, solid);
  TriangleMesh mesh;
  cells.forEach([&](const Cell& cell) {
    for (int axis = 0; axis < 3 && solid[cells.indexOf(cell)] != 0; ++axis) {
      Cell next = cell;
      ++next[axis];
      if (cells.contains(next) && solid[cells.indexOf(next)] != 0) continue;
      const auto first = static_cast<std::int32_t>(mesh.vertices.size());
      for (int corner = 0; corner < 4; ++corner) {
        Cell node = next;
        node[(axis + 1) % 3] += corner % 2;
        node[(axis + 2) % 3] += corner / 2;
        mesh.vertices.push_back(grid.origin + node.as<double>() * grid.spacing);
      }
      mesh.triangles.insert(mesh.triangles.end(), {{first, first + 1, first + 3}, {first, first + 3, first + 2}});
    }
  });
  return mesh;
}

/// A duct of sheet covers next to nothing, and its drag is friction. So it is measured by its outline.
Front projectedFront(const BodyReference& body, const BoundingBox& clip, const Point& direction,
                     const detail::Domain& domain) {
  const Point size = body.bounds.max - body.bounds.min;
  double edge = detail::infinity;
  if (body.shapeKey.key() == "sphere" || body.shapeKey.key() == "cylinder") {
    const double sides = domain.dimensions == 3 && body.shapeKey.key() == "cylinder" ? 64 : 256;
    edge = std::numbers::pi * std::min({size.x, size.y, size.z, domain.longestSide()}) / sides;
  }
  const TriangleMesh mesh =
      body.isVoxels() ? staircaseOf(*body.outline, detail::intersection(clip, body.bounds), domain.grid.spacing)
                      : body.outline->triangles(clip, edge);
  const Projection seen = project(mesh, direction);
  const bool isDuct = !body.isVoxels() && seen.area < seen.filledArea / 4 && mesh.area() > 16 * seen.area;
  return {isDuct ? seen.filledArea : seen.area, lesserWidth(body.bounds, seen.axes, seen.extents)};
}

Front frontOf(const BodyReference& body, const BoundingBox& clip, const Point& direction,
              const detail::Domain& domain) {
  const BoundingBox part = detail::intersection(body.bounds, clip);
  const Point size = part.max - part.min;
  const bool isBall = body.shapeKey.key() == "sphere" && part.min == body.bounds.min && part.max == body.bounds.max;
  if (std::abs(direction.x) < 1 && !isBall) return projectedFront(body, clip, direction, domain);
  const auto* const voxels = dynamic_cast<const VoxelShape*>(body.outline.get());
  const double area =
      voxels != nullptr ? voxels->frontalArea(clip, Communicator::world()) : body.outline->frontalArea(clip);
  if (body.shapeKey.key() == "mesh" && area < size.y * size.z / 4) return projectedFront(body, clip, direction, domain);
  return {area, lesserWidth(body.bounds, {Point{0, 1, 0}, Point{0, 0, 1}}, {size.y, size.z})};
}

/// As a rock does, which the fluid passes through and not around.
bool fillsSection(const BodyReference& body, const Point& direction, const detail::Domain& domain) {
  const BoundingBox box = domain.grid.bounds();
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    const double gap = std::max(body.bounds.min[axis] - box.min[axis], box.max[axis] - body.bounds.max[axis]);
    if (std::abs(direction[axis]) < 1 && gap > 2 * domain.grid.spacing) return false;
  }
  return true;
}

}  // namespace

std::vector<BodyReference> measureBodies(const FlowSetup& setup, const Wind& wind, const Units& units) {
  const detail::Domain& domain = setup.domain;
  const Point& direction = wind.direction;
  const Point size = domain.size();
  const double section = detail::sumOfMagnitudes({direction.x * size.y * size.z, direction.y * size.z * size.x,
                                                  direction.z * size.x * size.y}) /
                         domain.depth();
  const double speed = units.isReferenceGiven ? units.referenceVelocity : wind.speed;
  std::vector<BodyReference> bodies = setup.bodies;
  for (BodyReference& body : bodies) {
    // In 2-D, a mesh counts by its section alone.
    const double share = domain.dimensions == 2 && body.shapeKey.key() == "mesh" ? 0x1p-10 : 1;
    BoundingBox clip = body.tile;
    clip.min.z *= share;
    clip.max.z *= share;
    const Front front = frontOf(body, clip, direction, domain);
    const double area = front.area / (share * domain.depth());
    // A default of 0 stays out of the scenario, which would refuse it.
    const detail::Setting key = body.entry["reference_area"];
    body.area = key.exists() || area > 0 ? key.orElse(area).positive() : 0;
    body.length = domain.dimensions == 2 ? body.area : front.width;
    const detail::Setting chord = body.entry["reference_length"];
    body.chord =
        chord.exists() ? chord.positive() : lengthAlong(detail::intersection(body.bounds, body.tile), direction);
    if (body.chord == 0) body.chord = body.length;
    body.width = domain.dimensions == 2 ? area : std::sqrt(area);
    body.blockage = area / section;
    const bool standsInStream = !body.isHollow && !(body.isVoxels() && fillsSection(body, direction, domain));
    body.velocity = body.entry["reference_velocity"].orElse(standsInStream ? speed : 0.0).nonNegative();
  }
  return bodies;
}

}  // namespace coppice::flow
