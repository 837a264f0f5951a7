#pragma once

#include <vector>

#include "coppice/geometry/triangle_mesh.hpp"

namespace coppice {

/// How narrow the gaps and how thin the parts of a surface are. For `count` points that are spread evenly over it: the
/// distance along the normal, either way, to the next piece of surface, or `farthest`. Pieces within `least` count as
/// the same. The smallest come first.
std::vector<double> clearancesOf(const TriangleMesh& mesh, int count, double least, double farthest);

}  // namespace coppice
