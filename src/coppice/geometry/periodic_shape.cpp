#include "coppice/geometry/periodic_shape.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "coppice/core/error.hpp"
#include "coppice/geometry/detail/boxes.hpp"
#include "coppice/geometry/detail/mesh_topology.hpp"
#include "coppice/geometry/detail/near_triangle.hpp"
#include "coppice/geometry/detail/surface_meets.hpp"

namespace coppice {
namespace {

/// In cells: a surface this near to a tile's face lies in it, even if its file has single precision.
constexpr double inTileFace = 1e-3;

BoundingBox movedBack(const BoundingBox& box, const Point& shift) { return {box.min - shift, box.max - shift}; }

/// Calls `visit` with each shift by whole periods that brings `part` to meet `box`. A period of 0 is none.
template <class Visit>
void forEachImage(const BoundingBox& part, const Point& periods, const BoundingBox& box, const Visit& visit) {
  CellInterval images{{}, {}};
  for (int axis = 0; axis < 3; ++axis) {
    if (periods[axis] == 0) continue;
    if (!std::isfinite(box.max[axis] - box.min[axis])) throw UsageError("a periodic shape needs a finite box");
    images.min[axis] = std::llround(std::ceil((box.min[axis] - part.max[axis]) / periods[axis]));
    images.max[axis] = std::llround(std::floor((box.max[axis] - part.min[axis]) / periods[axis]));
  }
  if (images.empty()) return;
  images.forEach([&](const Cell& image) {
    const Point count = image.as<double>();
    visit(Point{count.x * periods.x, count.y * periods.y, count.z * periods.z});
  });
}

void appendShifted(const TriangleMesh& from, const std::array<std::int32_t, 3>& triangle, const Point& shift,
                   TriangleMesh& to) {
  const auto first = static_cast<std::int32_t>(to.vertices.size());
  for (const std::int32_t vertex : triangle) to.vertices.push_back(from.vertices[vertex] + shift);
  to.triangles.push_back({first, first + 1, first + 2});
}

}  // namespace

PeriodicShape::PeriodicShape(std::shared_ptr<const Shape> shape, const BoundingBox& tile, const Point& periods)
    : shape_(std::move(shape)), tile_(tile), periods_(periods) {
  if (!shape_) throw UsageError("a periodic shape needs a shape");
  for (int axis = 0; axis < 3; ++axis) {
    if (periods[axis] == 0) {
      tile_.min[axis] = -detail::infinity;
      tile_.max[axis] = detail::infinity;
    } else if (!std::isfinite(tile.max[axis] - tile.min[axis] + periods[axis]) || periods[axis] < 0) {
      throw UsageError("a periodic shape needs a finite tile, and periods that are finite and not negative");
    }
  }
  part_ = detail::intersection(shape_->bounds(), tile_);
}

template <class Visit>
void PeriodicShape::forEachShift(const BoundingBox& box, const Visit& visit) const {
  if (!detail::isEmpty(part_)) forEachImage(part_, periods_, box, visit);
}

Point PeriodicShape::inTile(Point point) const {
  for (int axis = 0; axis < 3; ++axis) {
    const double period = periods_[axis];
    if (period > 0) point[axis] -= period * std::round((point[axis] - tile_.center()[axis]) / period);
  }
  return point;
}

BoundingBox PeriodicShape::bounds() const {
  BoundingBox box = part_;
  for (int axis = 0; axis < 3; ++axis) {
    if (periods_[axis] == 0) continue;
    box.min[axis] = -detail::infinity;
    box.max[axis] = detail::infinity;
  }
  return box;
}

void PeriodicShape::voxelize(const Grid& grid, const CellInterval& cells, std::uint16_t label,
                             std::span<std::uint16_t> labels) const {
  std::vector<std::uint16_t> inside;
  forEachShift(detail::Lattice::of(grid).boundsOf(cells), [&](const Point& shift) {
    const Grid moved{grid.cells, grid.spacing, grid.origin - shift};
    const detail::Lattice lattice = detail::Lattice::of(moved);
    const CellInterval own = cells.intersection(lattice.cellsIn(tile_)).intersection(lattice.cellsIn(part_).grown(1));
    if (own.empty()) return;
    inside.assign(own.cellCount(), 0);
    shape_->voxelize(moved, own, label, inside);
    own.forEach([&](const Cell& cell) {
      std::uint16_t& current = labels[cells.indexOf(cell)];
      if (current == 0) current = inside[own.indexOf(cell)];
    });
  });
}

double PeriodicShape::frontalArea(const BoundingBox& clip) const {
  BoundingBox window = clip;
  if (periods_.x > 0) {
    window.min.x = tile_.min.x;
    window.max.x = tile_.max.x;
  }
  double area = 0;
  forEachShift(window, [&](const Point& shift) {
    if (shift.x == 0) area += shape_->frontalArea(detail::intersection(movedBack(window, shift), tile_));
  });
  return area;
}

bool PeriodicShape::liesInFace(const Point& point, const Point& normal, double tolerance) const {
  const Point gap = componentMin(point - tile_.min, tile_.max - point);
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(gap[axis]) <= tolerance && std::abs(normal[axis]) > 0.9999) return true;
  }
  return false;
}

std::optional<SurfaceHit> PeriodicShape::hitInTile(const Point& from, const Point& to) const {
  const Point step = to - from;
  const double tolerance = inTileFace * magnitude(step);
  // The whole link is asked first, as it breaks ties as the cells do. Then the rest beyond each hit that is none.
  for (double start = 0; start < 1;) {
    std::optional<SurfaceHit> hit = shape_->firstHit(from + start * step, to);
    if (!hit) break;
    hit->fraction = std::lerp(start, 1.0, hit->fraction);
    const Point point = from + hit->fraction * step;
    const Point gap = componentMin(point - tile_.min, tile_.max - point);
    if (std::min({gap.x, gap.y, gap.z}) >= -tolerance && !liesInFace(point, hit->normal, tolerance)) return hit;
    start = hit->fraction + 2 * inTileFace;
  }
  return std::nullopt;
}

std::optional<SurfaceHit> PeriodicShape::firstHit(const Point& from, const Point& to) const {
  if (!detail::isFinite(to - from)) return std::nullopt;
  const Point margin = Point{1, 1, 1} * (inTileFace * magnitude(to - from));
  std::optional<SurfaceHit> first;
  forEachShift({componentMin(from, to) - margin, componentMax(from, to) + margin}, [&](const Point& shift) {
    const std::optional<SurfaceHit> hit = hitInTile(from - shift, to - shift);
    if (hit && (!first || hit->fraction < first->fraction)) first = hit;
  });
  return first;
}

void PeriodicShape::markNearSurface(const Grid& grid, const CellInterval& cells, std::span<std::uint8_t> near) const {
  forEachShift(detail::grownByLinks(detail::Lattice::of(grid).boundsOf(cells), grid), [&](const Point& shift) {
    shape_->markNearSurface({grid.cells, grid.spacing, grid.origin - shift}, cells, near);
  });
}

TriangleMesh PeriodicShape::triangles(const BoundingBox& clip, double edge) const {
  TriangleMesh all;
  forEachShift(clip, [&](const Point& shift) {
    const BoundingBox window = detail::intersection(movedBack(clip, shift), tile_);
    const double tolerance = 1e-6 * magnitude(periods_);
    const TriangleMesh image = shape_->triangles(window, edge);
    for (const auto& triangle : image.triangles) {
      const Point& a = image.vertices[triangle[0]];
      const Point normal = cross(image.vertices[triangle[1]] - a, image.vertices[triangle[2]] - a);
      if (normal == Point{} || liesInFace(a, normal / magnitude(normal), tolerance)) continue;
      appendShifted(image, triangle, shift, all);
    }
  });
  detail::mergeVertices(all);
  return all;
}

bool PeriodicShape::surfaceMeets(const BoundingBox& box) const {
  const Point margin = 1e-6 * periods_;
  bool meets = false;
  forEachShift(box, [&](const Point& shift) {
    const BoundingBox window = detail::intersection(movedBack(box, shift), {tile_.min + margin, tile_.max - margin});
    meets = meets || (!detail::isEmpty(window) && detail::surfaceMeets(*shape_, window));
  });
  return meets;
}

TriangleMesh withPeriodicImages(TriangleMesh mesh, const BoundingBox& box, const std::array<bool, 3>& periodic) {
  const Point size = box.max - box.min;
  Point periods{periodic[0] ? size.x : 0, periodic[1] ? size.y : 0, periodic[2] ? size.z : 0};
  const BoundingBox whole = mesh.bounds();
  const auto isShort = [&](int axis) { return !periodic[axis] || whole.max[axis] - whole.min[axis] <= periods[axis]; };
  if (isShort(0) && isShort(1) && isShort(2)) return mesh;

  TriangleMesh merged = mesh;
  const std::vector<std::int32_t> parts = detail::connectedParts(merged);
  std::vector bounds(merged.vertices.size(), detail::emptyBox);
  for (const auto& triangle : merged.triangles) {
    BoundingBox& part = bounds[parts[triangle[0]]];
    for (const std::int32_t vertex : triangle) part = detail::joined(part, merged.vertices[vertex]);
  }
  BoundingBox centers = detail::emptyBox;
  Point longest;
  for (const BoundingBox& part : bounds) {
    if (detail::isEmpty(part)) continue;
    centers = detail::joined(centers, part.center());
    longest = componentMax(longest, part.max - part.min);
  }
  for (int axis = 0; axis < 3; ++axis) {
    // Centres a period apart are each other's images already, or belong to a larger packing that the box crops.
    if (periodic[axis] && centers.max[axis] - centers.min[axis] > (1 - 1e-4) * periods[axis]) periods[axis] = 0;
    if (longest[axis] >= periods[axis]) periods[axis] = 0;
  }
  for (const auto& triangle : merged.triangles) {
    forEachImage(bounds[parts[triangle[0]]], periods, box, [&](const Point& shift) {
      if (shift != Point{}) appendShifted(merged, triangle, shift, mesh);
    });
  }
  return mesh;
}

}  // namespace coppice
