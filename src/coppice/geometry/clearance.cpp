#include "coppice/geometry/clearance.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "coppice/geometry/detail/triangle_tree.hpp"

namespace coppice {
namespace {

std::array<Point, 3> cornersOf(const TriangleMesh& mesh, std::size_t triangle) {
  const auto [a, b, c] = mesh.triangles[triangle];
  return {mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]};
}

/// Along a line through a point, either way. Infinite if it misses the triangle.
double distanceAlong(const Point& from, const Point& direction, const std::array<Point, 3>& corners) {
  const auto side = [&](int i) { return dot(direction, cross(corners.at(i) - from, corners.at((i + 1) % 3) - from)); };
  const auto [least, most] = std::minmax({side(0), side(1), side(2)});
  const Point normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
  if (least * most < 0 || dot(normal, direction) == 0) return detail::infinity;
  return std::abs(dot(corners[0] - from, normal) / dot(normal, direction));
}

}  // namespace

std::vector<double> clearancesOf(const TriangleMesh& mesh, int count, double least, double farthest) {
  const detail::TriangleTree tree(mesh);
  const double areaOfEach = mesh.area() / count;
  std::vector<double> clearances;
  double passed = 0;
  for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
    const auto [a, b, c] = cornersOf(mesh, triangle);
    const Point twice = cross(b - a, c - a);
    passed += magnitude(twice) / 2;
    while ((static_cast<double>(clearances.size()) + 0.5) * areaOfEach < passed) {
      const auto number = static_cast<double>(clearances.size() + 1);
      const double outwards = std::sqrt(std::fmod(number * std::numbers::phi, 1));
      const Point point = a + (b - a + (c - b) * std::fmod(number * std::numbers::sqrt2, 1)) * outwards;
      const Point normal = twice / magnitude(twice);
      const Point reach = componentMax(normal, -normal) * farthest;
      double& clearance = clearances.emplace_back(farthest);
      tree.forEachNear({point - reach, point + reach}, [&](std::int32_t other) {
        const double distance = distanceAlong(point, normal, cornersOf(mesh, other));
        if (distance > least) clearance = std::min(clearance, distance);
      });
    }
  }
  std::ranges::sort(clearances);
  return clearances;
}

}  // namespace coppice
