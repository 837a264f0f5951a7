#pragma once

#include "coppice/core/vector3.hpp"

namespace coppice::flow {

/// The stream that the bodies stand in.
struct Wind {
  Point direction{1, 0, 0};  ///< A unit vector: that of the drag.
  double speed = 0;          ///< 0 if none is prescribed, as when a force drives the flow.

  /// That of the lift: across the wind, as near as can be to y in 2-D and to z in 3-D.
  Point liftDirection(int dimensions) const;
};

/// The unit vector along another, without the components that round-off has left.
Point directionOf(Point vector);

}  // namespace coppice::flow
