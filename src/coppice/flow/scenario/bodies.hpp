#pragma once

#include <memory>
#include <string>
#include <vector>

#include "coppice/app/scenario/domain.hpp"
#include "coppice/app/scenario/setting.hpp"
#include "coppice/core/log.hpp"
#include "coppice/flow/scenario/framing.hpp"
#include "coppice/geometry/shape.hpp"
#include "coppice/geometry/vessel_end.hpp"

namespace coppice::flow {

struct FlowCase;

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
  double blockage = 0;    ///< The share of the domain's section across the wind that it covers.
  /// Where its velocity and temperature are sampled, if it has any.
  std::vector<Point> surfacePoints;
  /// Of a mesh with the fluid inside it, largest first. In 2-D, those of its section.
  std::vector<VesselEnd> ends;

  bool isVoxels() const { return shapeKey.key() == "voxels"; }
};

bool hasVoxelBody(const detail::Setting& list);

/// From the [[body]] entries. Their areas and widths wait for `measureBodies`.
void readBodies(const detail::Setting& list, const FramingBody& framing, const Log& log, FlowCase& flowCase);

/// Sets each body's area, length and blockage, as seen along the wind.
void measureBodies(FlowCase& flowCase);

/// Throws the InputError for a body that does not suit the grid: `fault`, its bounding box, and the usual cause.
[[noreturn]] void refusePlacement(const BodyReference& body, const detail::Domain& domain, const std::string& fault);

}  // namespace coppice::flow
