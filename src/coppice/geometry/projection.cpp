#include "coppice/geometry/projection.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "coppice/geometry/detail/boxes.hpp"

namespace coppice {
namespace {

using Stretch = std::pair<double, double>;

/// Keeps the stretches of a line disjoint and in order.
void addStretch(std::vector<Stretch>& line, Stretch added) {
  const auto first = std::ranges::lower_bound(line, added.first, {}, &Stretch::second);
  auto last = first;
  for (; last != line.end() && last->first <= added.second; ++last) {
    added = {std::min(added.first, last->first), std::max(added.second, last->second)};
  }
  line.insert(line.erase(first, last), added);
}

/// The area that flat triangles cover, and that between the ends of each line. The lines run along `along`, 0 or 1.
std::pair<double, double> scanAreas(const TriangleMesh& flat, const BoundingBox& bounds, int along) {
  constexpr int lineCount = 1024;
  const int across = 1 - along;
  const double step = (bounds.max[across] - bounds.min[across]) / lineCount;
  if (step <= 0) return {0, 0};
  std::vector<std::vector<Stretch>> lines(lineCount);
  for (const auto& triangle : flat.triangles) {
    std::array<Point, 3> corners{flat.vertices[triangle[0]], flat.vertices[triangle[1]], flat.vertices[triangle[2]]};
    for (Point& corner : corners) corner = {corner[along], (corner[across] - bounds.min[across]) / step - 0.5, 0};
    std::ranges::sort(corners, {}, &Point::y);
    const auto [low, middle, high] = corners;
    for (auto line = static_cast<int>(std::ceil(low.y)); line < high.y; ++line) {
      const auto cut = [&](const Point& a, const Point& b) { return a.x + (b.x - a.x) * (line - a.y) / (b.y - a.y); };
      const double first = cut(low, high);
      const double second = line < middle.y ? cut(low, middle) : cut(middle, high);
      addStretch(lines[line], {std::min(first, second), std::max(first, second)});
    }
  }
  std::pair<double, double> areas;
  for (const std::vector<Stretch>& line : lines) {
    for (const auto& [from, to] : line) areas.first += (to - from) * step;
    if (!line.empty()) areas.second += (line.back().second - line.front().first) * step;
  }
  return areas;
}

}  // namespace

Projection project(const TriangleMesh& mesh, const Point& direction) {
  const Point level{-direction.y, direction.x, 0};
  const Point u = level == Point{} ? Point{1, 0, 0} : level / magnitude(level);
  Projection seen{.axes = {u, cross(direction, u)}};
  if (mesh.triangles.empty()) return seen;
  TriangleMesh flat = mesh;
  for (Point& vertex : flat.vertices) {
    const Point offset = vertex - mesh.vertices[0];
    vertex = {dot(offset, seen.axes[0]), dot(offset, seen.axes[1]), 0};
  }
  const BoundingBox bounds = flat.bounds();
  const auto [area, filledRows] = scanAreas(flat, bounds, 0);
  seen.extents = {bounds.max.x - bounds.min.x, bounds.max.y - bounds.min.y};
  // What a sheet along the direction covers is round-off.
  seen.area = area > 1e-9 * seen.extents[0] * seen.extents[1] ? area : 0;
  seen.filledArea = std::max(seen.area, std::min(filledRows, scanAreas(flat, bounds, 1).second));
  return seen;
}

}  // namespace coppice
