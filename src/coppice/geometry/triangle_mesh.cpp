#include "coppice/geometry/triangle_mesh.hpp"

#include "coppice/geometry/detail/boxes.hpp"

namespace coppice {

BoundingBox TriangleMesh::bounds() const {
  BoundingBox box = detail::emptyBox;
  for (const auto& triangle : triangles) {
    for (const std::int32_t vertex : triangle) box = detail::joined(box, vertices[vertex]);
  }
  return box;
}

double TriangleMesh::area() const {
  double sum = 0;
  for (const auto& [a, b, c] : triangles) sum += magnitude(cross(vertices[b] - vertices[a], vertices[c] - vertices[a]));
  return sum / 2;
}

}  // namespace coppice
