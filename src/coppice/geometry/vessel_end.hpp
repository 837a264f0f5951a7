#pragma once

#include <string>
#include <vector>

#include "coppice/core/vector3.hpp"

namespace coppice {

/// Where a tube of a vessel ends: in an open rim, or in a flat cap.
struct VesselEnd {
  Point center;       ///< The centroid of its area.
  Point normal;       ///< A unit vector, into the vessel.
  double radius = 0;  ///< Of the smallest disk about the centre that covers the rim.
  double area = 0;
  std::string group{};       ///< The mesh's group that consists of this cap, if there is one.
  std::vector<Point> rim{};  ///< In order.
};

/// The ends that the plane z = 0 cuts, as lines in it: `radius` is half the length, and `area` is per unit of depth.
std::vector<VesselEnd> endsOfSection(const std::vector<VesselEnd>& ends);

}  // namespace coppice
