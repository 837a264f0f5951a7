#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>
#include "coppice/app/scenario/setting.hpp"
#include "coppice/geometry/mesh_parts.hpp"
#include "coppice/geometry/shape.hpp"
#include "coppice/geometry/vessel_end.hpp"

// What the solver does not keep of the parts of a problem: their names, their entries, and their measures.
namespace coppice::flow {

/// How a body is named in messages and results, and what its coefficients refer to.
struct BodyReference {
  std::string name;
  detail::Setting entry;
  detail::Setting shapeKey;
  std::shared_ptr<const Shape> outline;  ///< As it was placed: neither wrapped nor hollow.
  BoundingBox bounds;                    ///< Of its outline.
  BoundingBox tile;  ///< The domain, moved along the axes on which the body wraps, so that the body is in its middle.
  Point periods;     ///< 0 along the axes on which it does not wrap.
  bool isHollow = false;  ///< The fluid is inside it.
  double area = 0;        ///< In 2-D, per metre of depth.
  double velocity = 0;    ///< 0 if nothing drives the flow.
  double length = 0;      ///< Its width across the stream, for the Reynolds and Strouhal numbers.
  double width = 0;       ///< The root of its frontal area, or in 2-D that area.
  double chord = 0;       ///< The length that its moments refer to.
  double blockage = 0;    ///< The share of the domain's section across the wind that it covers.
  /// Where its velocity and temperature are sampled, if it has any.
  std::vector<Point> surfacePoints;
  /// Of a mesh with the fluid inside it, largest first. In 2-D, those of its section.
  std::vector<VesselEnd> ends;

  std::vector<MeshParts::Group> groups;  ///< Those that have loads of their own.

  bool isVoxels() const { return shapeKey.key() == "voxels"; }
};

struct OpeningReference {
  std::string name;
  detail::Setting entry;
  double area = 0;      ///< Of the part of its disk that has fluid before it.
  double diameter = 0;  ///< Of a circle of that area, or in 2-D the width of the slot.
};

struct ZoneReference {
  std::string name;                    ///< Empty for the part of `fluid.acceleration` that varies.
  BoundingBox bounds;                  ///< Within one period of the domain.
  double volume = 0;                   ///< Of the fluid in it.
  Point thickness;                     ///< About the way through it along each axis.
  std::array<bool, 3> fillsSection{};  ///< Whether all that flows along an axis has to pass through it.
  std::vector<Point> points;           ///< A few hundred, spread evenly over it.
  bool keepsToOneLevel = false;        ///< No level interface may cut its surface.
};

}  // namespace coppice::flow
