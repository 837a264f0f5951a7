#include "coppice/geometry/mesh_parts.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "coppice/geometry/detail/triangle_tree.hpp"

namespace coppice {
namespace {

double squaredDistance(const Point& point, const std::array<Point, 3>& corners) {
  const Point normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
  bool isAbove = dot(normal, normal) > 0;
  double toEdges = detail::infinity;
  for (int i = 0; i < 3; ++i) {
    const Point edge = corners.at((i + 1) % 3) - corners.at(i);
    const Point offset = point - corners.at(i);
    isAbove = isAbove && dot(cross(edge, offset), normal) >= 0;
    const Point gap =
        edge == Point{} ? offset : offset - edge * std::clamp(dot(offset, edge) / dot(edge, edge), 0.0, 1.0);
    toEdges = std::min(toEdges, dot(gap, gap));
  }
  const double height = dot(point - corners[0], normal);
  return isAbove ? height * height / dot(normal, normal) : toEdges;
}

}  // namespace

struct MeshParts::Triangles {
  explicit Triangles(TriangleMesh given) : mesh(std::move(given)), tree(mesh) {}

  TriangleMesh mesh;
  detail::TriangleTree tree;
};

MeshParts::MeshParts(TriangleMesh mesh) : triangles_(std::make_shared<Triangles>(std::move(mesh))) {
  const TriangleMesh& own = triangles_->mesh;
  // Each run splits the parts that it touches.
  std::map<std::string, int> numbers;
  std::vector<std::vector<int>> groupsOfLabel(1);
  std::map<std::pair<int, int>, int> splits;
  std::vector<int> labels(own.triangles.size());
  for (const MeshGroup& run : own.groups) {
    if (run.begin == run.end) continue;
    const auto [named, isNew] = numbers.emplace(run.name, static_cast<int>(groups_.size()));
    if (isNew) groups_.push_back({run.name, {}});
    for (std::size_t i = run.begin; i < run.end; ++i) {
      if (std::ranges::count(groupsOfLabel[labels[i]], named->second) > 0) continue;
      const auto [split, isFirst] =
          splits.emplace(std::pair(labels[i], named->second), static_cast<int>(groupsOfLabel.size()));
      if (isFirst) groupsOfLabel.emplace_back(groupsOfLabel[labels[i]]).push_back(named->second);
      labels[i] = split->second;
    }
  }
  std::vector<int> partOfLabel(groupsOfLabel.size(), -1);
  for (const int label : labels) {
    if (partOfLabel[label] < 0) {
      for (const int group : groupsOfLabel[label]) groups_[group].parts.push_back(count_);
      partOfLabel[label] = count_++;
    }
    partOfTriangle_.push_back(partOfLabel[label]);
  }
}

int MeshParts::nearest(const Point& point, double reach) const {
  const auto& [mesh, tree] = *triangles_;
  std::pair best{detail::infinity, 0};
  for (; best.first == detail::infinity; reach *= 4) {
    tree.forEachNear({point - Point{reach, reach, reach}, point + Point{reach, reach, reach}}, [&](std::int32_t i) {
      const auto [a, b, c] = mesh.triangles[i];
      best = std::min(best, {squaredDistance(point, {mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]}), i});
    });
  }
  return partOfTriangle_[best.second];
}

}  // namespace coppice
