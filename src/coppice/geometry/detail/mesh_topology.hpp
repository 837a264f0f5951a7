#pragma once

#include <cstdint>
#include <vector>

#include "coppice/geometry/triangle_mesh.hpp"

namespace coppice::detail {

/// Triangles that are joined across edges with no third triangle, and turned to face the same way.
struct Patch {
  bool closed = true;
  /// Its triangles were each given once for either side, as a sheet with no thickness is.
  bool twoSided = false;
  /// The volume that a closed patch encloses. It is negative if most of the surface was given facing inwards.
  double volume = 0;
};

struct Facet {
  std::int32_t patch = 0;
  /// How often the triangle was given, less the times it was given facing the other way.
  std::int32_t copies = 0;
};

struct MeshDefects {
  std::int64_t openEdges = 0;
  std::int64_t crowdedEdges = 0;      ///< With over two triangles.
  std::int64_t flippedTriangles = 0;  ///< Facing the other way than most of their patch.
  std::int64_t repeatedTriangles = 0;
};

/// A mesh with no repeated vertex or triangle, divided into patches.
struct MeshTopology {
  TriangleMesh mesh;          ///< Each patch faces the way that most of its area did.
  std::vector<Facet> facets;  ///< One for each triangle.
  std::vector<Patch> patches;
  MeshDefects defects;
  bool watertight = false;
};

/// Gives identical vertices one index.
void mergeVertices(TriangleMesh& mesh);

/// Merges the vertices, and gives for each the lowest one that triangles join it to.
std::vector<std::int32_t> connectedParts(TriangleMesh& mesh);

MeshTopology findTopology(TriangleMesh mesh);

}  // namespace coppice::detail
