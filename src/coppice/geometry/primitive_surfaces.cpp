// The primitives' surfaces. What they hold is in primitives.cpp.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "coppice/core/error.hpp"
#include "coppice/geometry/detail/boxes.hpp"
#include "coppice/geometry/detail/near_triangle.hpp"
#include "coppice/geometry/detail/primitive_rules.hpp"
#include "coppice/geometry/detail/segment.hpp"
#include "coppice/geometry/detail/tessellation.hpp"
#include "coppice/geometry/primitives.hpp"

namespace coppice {
namespace {

using detail::infinity;
using detail::isWithin;
using detail::sumOfMagnitudes;

constexpr double fewestCylinderSides = 32;
/// Of a segment. One that cuts less off a box's edge only touches it.
constexpr double grazingFraction = 1e-6;

/// The first hit on a sphere around the origin.
std::optional<SurfaceHit> roundHit(const Point& from, const Point& to, double radius) {
  const bool startsInside = isWithin(from, radius);
  const bool endsInside = isWithin(to, radius);
  const Point step = to - from;
  if ((startsInside && endsInside) || step == Point{}) return std::nullopt;
  const double nearest = -dot(from, step) / dot(step, step);
  const Point gap = from + nearest * step;
  const bool dipsIn = nearest > 0 && nearest < 1 && isWithin(gap, radius);
  if (!startsInside && !endsInside && !dipsIn) return std::nullopt;
  const double half = std::sqrt(std::max(radius * radius - dot(gap, gap), 0.0) / dot(step, step));
  const double fraction = std::clamp(startsInside ? nearest + half : nearest - half, 0.0, 1.0);
  const Point outward = from + fraction * step;
  return SurfaceHit{fraction, outward / (startsInside ? -magnitude(outward) : magnitude(outward))};
}

/// Whether a cube of half the edge `reach` may meet a round surface. `offset` leads from the centre or axis to its
/// middle.
bool isNearRound(const Point& offset, double radius, double reach) {
  const double distance = magnitude(offset);
  const double radialReach = distance == 0 ? 0 : reach * sumOfMagnitudes(offset) / distance;
  return distance - radialReach <= radius &&
         distance * (distance + 2 * radialReach) + 3 * reach * reach >= radius * radius;
}

template <class IsNear>
void markCells(const Grid& grid, const CellInterval& cells, const BoundingBox& bounds, std::span<std::uint8_t> near,
               const IsNear& isNear) {
  const CellInterval candidates = detail::Lattice::of(grid).cellsIn(detail::grownByLinks(bounds, grid));
  cells.intersection(candidates).forEach([&](const Cell& cell) {
    if (isNear(grid.center(cell), detail::linkReach * grid.spacing)) near[cells.indexOf(cell)] = 1;
  });
}

/// -1 below a range, 1 above it, and 0 in it.
int sideOf(bool below, bool above) { return static_cast<int>(above) - static_cast<int>(below); }

}  // namespace

std::optional<SurfaceHit> Sphere::firstHit(const Point& from, const Point& to) const {
  return roundHit(from - center_, to - center_, radius_);
}

void Sphere::markNearSurface(const Grid& grid, const CellInterval& cells, std::span<std::uint8_t> near) const {
  markCells(grid, cells, bounds(), near,
            [&](const Point& point, double reach) { return isNearRound(point - center_, radius_, reach); });
}

TriangleMesh Sphere::triangles(const BoundingBox& clip, double edge) const {
  detail::Tessellation result(clip, edge);
  CellInterval::ofSize({2, 2, 2}).forEach([&](const Cell& octant) {
    const Point sign = 2.0 * octant.as<double>() - Point{1, 1, 1};
    std::array directions{Point{sign.x, 0, 0}, Point{0, sign.y, 0}, Point{0, 0, sign.z}};
    if (product(sign) < 0) std::swap(directions[1], directions[2]);
    result.addSpherical(center_, radius_, directions);
  });
  return result.finish();
}

std::optional<SurfaceHit> Cylinder::firstHit(const Point& from, const Point& to) const {
  // The cross product drops the part along the axis, and turns the rest by a right angle.
  std::optional<SurfaceHit> hit = roundHit(cross(from - center_, direction_), cross(to - center_, direction_), radius_);
  if (hit) hit->normal = cross(direction_, hit->normal);
  return hit;
}

void Cylinder::markNearSurface(const Grid& grid, const CellInterval& cells, std::span<std::uint8_t> near) const {
  markCells(grid, cells, bounds(), near, [&](const Point& point, double reach) {
    return isNearRound(cross(direction_, cross(point - center_, direction_)), radius_, reach);
  });
}

TriangleMesh Cylinder::triangles(const BoundingBox& clip, double edge) const {
  detail::Tessellation result(clip, edge);
  const BoundingBox window = detail::intersection(clip, bounds());
  if (detail::isEmpty(window)) return {};
  if (!detail::isFinite(window.max - window.min)) throw UsageError("the triangles of a cylinder need a finite clip");
  double low = 0;
  double high = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double a = (window.min[axis] - center_[axis]) * direction_[axis];
    const double b = (window.max[axis] - center_[axis]) * direction_[axis];
    low += std::min(a, b);
    high += std::max(a, b);
  }
  Point u = cross(direction_, std::abs(direction_.x) < 0.5 ? Point{1, 0, 0} : Point{0, 1, 0});
  u = u * (radius_ / magnitude(u));
  const Point v = cross(direction_, u);
  const double turn = 2 * std::numbers::pi;
  const std::int64_t sides = std::llround(std::max(fewestCylinderSides, turn * radius_ / edge));
  const std::int64_t rings = std::llround(std::max(1.0, std::ceil((high - low) / edge - grazingFraction)));
  const auto vertex = [&](std::int64_t side, std::int64_t ring) {
    const double angle = turn * static_cast<double>(side % sides) / static_cast<double>(sides);
    const double height = std::lerp(low, high, static_cast<double>(ring) / static_cast<double>(rings));
    return center_ + std::cos(angle) * u + std::sin(angle) * v + height * direction_;
  };
  for (std::int64_t ring = 0; ring < rings; ++ring) {
    for (std::int64_t side = 0; side < sides; ++side) {
      result.add({vertex(side, ring), vertex(side + 1, ring), vertex(side + 1, ring + 1)});
      result.add({vertex(side, ring), vertex(side + 1, ring + 1), vertex(side, ring + 1)});
    }
  }
  return result.finish();
}

std::optional<SurfaceHit> Box::firstHit(const Point& from, const Point& to) const {
  const detail::Segment segment(from, to);
  if (segment.isPoint()) return std::nullopt;
  const Cell low = segment.ticks(bounds_.min);
  const Cell high = segment.ticks(bounds_.max);
  // Where the segment comes between each pair of faces, and where it leaves. The ends' sides are those of `voxelize`.
  std::array enters{-infinity, -infinity, -infinity};
  std::array leaves{infinity, infinity, infinity};
  for (int edge = 0; edge < 3; ++edge) {
    const Point& direction = axes_[edge];
    const double half = halfSize_[edge];
    const auto side = [&](double place, const Cell& ticks) {
      if (!detail::isAlongAnAxis(direction)) return sideOf(place <= -half, place >= half);
      const Cell unit = direction.as<std::int64_t>();
      const int axis = static_cast<int>(std::abs(unit.y) + 2 * std::abs(unit.z));
      return static_cast<int>(unit[axis]) * sideOf(ticks[axis] < low[axis], ticks[axis] >= high[axis]);
    };
    const double start = dot(from - center_, direction);
    const double end = dot(to - center_, direction);
    const int startSide = side(start, {});
    const int endSide = side(end, segment.end());
    if (startSide != 0 && startSide == endSide) return std::nullopt;
    if (startSide != 0) enters[edge] = std::clamp((startSide * half - start) / (end - start), 0.0, 1.0);
    if (endSide != 0) leaves[edge] = std::clamp((endSide * half - start) / (end - start), 0.0, 1.0);
  }
  for (int edge = 0; edge < 3; ++edge) {
    if (enters[edge] + grazingFraction > std::min(leaves[(edge + 1) % 3], leaves[(edge + 2) % 3])) return std::nullopt;
  }
  const bool startsInside = std::ranges::max(enters) < 0;
  const std::array<double, 3>& fractions = startsInside ? leaves : enters;
  const double fraction = startsInside ? std::ranges::min(leaves) : std::ranges::max(enters);
  if (fraction > 1) return std::nullopt;
  return SurfaceHit{fraction,
                    detail::facing(axes_[std::ranges::find(fractions, fraction) - fractions.begin()], to - from)};
}

void Box::markNearSurface(const Grid& grid, const CellInterval& cells, std::span<std::uint8_t> near) const {
  markCells(grid, cells, bounds_, near, [&](const Point& point, double reach) {
    double outermost = -infinity;
    for (int edge = 0; edge < 3; ++edge) {
      const double height = std::abs(dot(point - center_, axes_[edge])) - halfSize_[edge];
      outermost = std::max(outermost, height / sumOfMagnitudes(axes_[edge]));
    }
    return std::abs(outermost) <= reach;
  });
}

TriangleMesh Box::triangles(const BoundingBox& clip, double edge) const {
  detail::Tessellation result(clip, edge);
  for (int axis = 0; axis < 3; ++axis) {
    for (const double sign : {-1.0, 1.0}) {
      const auto corner = [&](double u, double v) {
        Point side;
        side[axis] = sign;
        side[(axis + 1) % 3] = sign * u;
        side[(axis + 2) % 3] = v;
        Point point = center_;
        for (int i = 0; i < 3; ++i) point += axes_[i] * (side[i] * halfSize_[i]);
        return point;
      };
      result.add({corner(-1, -1), corner(1, -1), corner(1, 1)});
      result.add({corner(-1, -1), corner(1, 1), corner(-1, 1)});
    }
  }
  return result.finish();
}

}  // namespace coppice
