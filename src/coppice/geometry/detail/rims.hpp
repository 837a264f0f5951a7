#pragma once

#include <cstdint>
#include <vector>

#include "coppice/geometry/detail/mesh_topology.hpp"

namespace coppice::detail {

/// A closed chain of edges at which a wall ends.
struct Rim {
  std::int32_t patch = 0;
  std::vector<std::int32_t> vertices;
  Point center;  ///< The centroid of the area that it spans.
  Point normal;  ///< A unit vector, to the side on which the wall lies.
  Point axis;    ///< A unit vector, roughly along the tube that the wall forms.
  double area = 0;
  double radius = 0;
  /// The mean sine of the angle between the wall and the rim's plane: 1 at a tube's end, and 0 at a hole in a plate.
  double steepness = 0;
};

/// Those of the open edges, which they run along as their triangles do. A crack that spans no area is none.
std::vector<Rim> openRims(const MeshTopology& topology);

/// Those of the flat regions that have no hole, and a sharp edge all round.
std::vector<Rim> flatRims(const MeshTopology& topology);

/// Whether it turns by much more than 45 degrees anywhere.
bool hasCorners(const Rim& rim, const TriangleMesh& mesh);

/// The mesh, with a fan of triangles across each of these open rims.
TriangleMesh withCaps(const MeshTopology& topology, const std::vector<Rim>& rims);

/// Joins the vertices of open edges that differ by round-off alone.
MeshTopology welded(MeshTopology topology);

}  // namespace coppice::detail
