#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "coppice/core/grid.hpp"

namespace coppice {

/// A named run of a mesh's triangles. Runs may overlap, and share a name.
struct MeshGroup {
  std::string name;
  std::size_t begin = 0;
  std::size_t end = 0;  ///< Past the last.
};

/// A surface. Triangles need not share their vertices, and may face either way.
struct TriangleMesh {
  std::vector<Point> vertices;
  std::vector<std::array<std::int32_t, 3>> triangles;  ///< Indices into `vertices`.
  std::vector<MeshGroup> groups{};

  /// The box around the vertices that triangles use. With no triangle, `min` exceeds `max`.
  BoundingBox bounds() const;
  double area() const;
};

/// The triangles in the groups that match a pattern, in which `*` stands for any text and `?` for one character.
/// A pattern that starts with `!` takes groups away: from those of the other patterns or, with no others, from the
/// whole. Throws InputError, with the groups' names, for a pattern that matches none, and if no triangle is left.
TriangleMesh selectGroups(const TriangleMesh& mesh, std::span<const std::string> patterns);

}  // namespace coppice
