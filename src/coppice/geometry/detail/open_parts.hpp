#pragma once

#include <vector>

#include "coppice/geometry/detail/surface.hpp"
#include "coppice/geometry/mesh_shape.hpp"

namespace coppice::detail {

/// A mesh whose open parts have been given a meaning.
struct SettledMesh {
  Surface surface;
  MeshDefects defects;  ///< Without the open edges that belong to such parts.
  std::vector<VesselEnd> ends{};
};

SettledMesh settleOpenParts(TriangleMesh mesh, const OpenParts& rule);

}  // namespace coppice::detail
