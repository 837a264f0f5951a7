#include "coppice/geometry/detail/tessellation.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "coppice/core/error.hpp"
#include "coppice/geometry/detail/boxes.hpp"
#include "coppice/geometry/detail/mesh_topology.hpp"

namespace coppice::detail {
namespace {

/// In edges. It leaves the diagonal of a square whole.
constexpr double longestSide = 1.5;

/// In radians. It keeps a sphere round, unless that is only a few edges wide: thousands of those cost too much.
double longestArc(double edgesPerRadius) {
  return std::min(longestSide / edgesPerRadius, std::clamp(0.8 / edgesPerRadius, 0.2, 1.05));
}

/// Rotates the corners so that the longest side joins the first two, and returns its length.
double putLongestSideFirst(std::array<Point, 3>& corners) {
  const std::array sides{magnitude(corners[1] - corners[0]), magnitude(corners[2] - corners[1]),
                         magnitude(corners[0] - corners[2])};
  const auto longest = std::ranges::max_element(sides) - sides.begin();
  std::ranges::rotate(corners, corners.begin() + longest);
  return sides[longest];
}

/// The part where `sign * (point[axis] - limit)` is not negative (Sutherland and Hodgman).
std::vector<Point> clipped(const std::vector<Point>& polygon, int axis, double limit, double sign) {
  std::vector<Point> kept;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    Point a = polygon[i];
    Point b = polygon[(i + 1) % polygon.size()];
    if (sign * (a[axis] - limit) >= 0) kept.push_back(a);
    // In this order, the two triangles at a side compute the same point.
    if (a[axis] > b[axis]) std::swap(a, b);
    if (a[axis] < limit && limit < b[axis]) {
      kept.push_back(a + (b - a) * ((limit - a[axis]) / (b[axis] - a[axis])));
      kept.back()[axis] = limit;
    }
  }
  return kept;
}

}  // namespace

Tessellation::Tessellation(const BoundingBox& clip, double edge) : clip_(clip), edge_(edge) {
  if (std::isnan(edge) || edge <= 0) throw UsageError("the edge of a surface's triangles must be positive");
}

void Tessellation::add(const std::array<Point, 3>& corners) {
  const BoundingBox bounds = boundsOf(corners);
  if (isEmpty(intersection(bounds, clip_))) return;
  std::vector<Point> polygon(corners.begin(), corners.end());
  for (int axis = 0; axis < 3; ++axis) {
    if (bounds.min[axis] < clip_.min[axis]) polygon = clipped(polygon, axis, clip_.min[axis], 1);
    if (bounds.max[axis] > clip_.max[axis]) polygon = clipped(polygon, axis, clip_.max[axis], -1);
  }
  for (std::size_t i = 2; i < polygon.size(); ++i) addHalved({polygon[0], polygon[i - 1], polygon[i]});
}

/// Whether a side is halved depends on its length alone, so neighbours stay joined.
void Tessellation::addHalved(std::array<Point, 3> corners) {
  if (putLongestSideFirst(corners) > longestSide * edge_) {
    const Point middle = 0.5 * (corners[0] + corners[1]);
    addHalved({corners[0], middle, corners[2]});
    addHalved({middle, corners[1], corners[2]});
    return;
  }
  const auto first = static_cast<std::int32_t>(mesh_.vertices.size());
  mesh_.vertices.insert(mesh_.vertices.end(), corners.begin(), corners.end());
  mesh_.triangles.push_back({first, first + 1, first + 2});
}

void Tessellation::addSpherical(const Point& center, double radius, const std::array<Point, 3>& directions) {
  std::array<Point, 3> turned = directions;
  const double arc = putLongestSideFirst(turned);
  const auto [a, b, c] = turned;
  const std::array corners{center + a * radius, center + b * radius, center + c * radius};
  if (arc <= longestArc(radius / edge_)) {
    add(corners);
    return;
  }
  const Point bulge = Point{arc, arc, arc} * (arc * radius);
  const BoundingBox flat = boundsOf(corners);
  if (isEmpty(intersection({flat.min - bulge, flat.max + bulge}, clip_))) return;
  const Point middle = (a + b) / magnitude(a + b);
  addSpherical(center, radius, {a, middle, c});
  addSpherical(center, radius, {middle, b, c});
}

TriangleMesh Tessellation::finish() {
  mergeVertices(mesh_);
  return std::move(mesh_);
}

}  // namespace coppice::detail
