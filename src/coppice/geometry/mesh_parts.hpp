#pragma once

#include <memory>
#include <string>
#include <vector>

#include "coppice/geometry/triangle_mesh.hpp"

namespace coppice {

/// A mesh's surface, cut along the borders of its groups: the triangles of a part lie in the same groups.
class MeshParts {
 public:
  struct Group {
    std::string name;
    std::vector<int> parts;
  };

  explicit MeshParts(TriangleMesh mesh);

  int count() const { return count_; }
  /// One for each name that has triangles, in the order of the file.
  const std::vector<Group>& groups() const { return groups_; }
  /// The search starts within `reach` of the point.
  int nearest(const Point& point, double reach) const;

 private:
  struct Triangles;

  std::shared_ptr<const Triangles> triangles_;
  std::vector<int> partOfTriangle_;
  std::vector<Group> groups_;
  int count_ = 0;
};

}  // namespace coppice
