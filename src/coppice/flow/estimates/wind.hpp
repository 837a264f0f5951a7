#pragma once

#include "coppice/core/vector3.hpp"

namespace coppice::flow {

struct FlowCase;

/// The stream that the bodies stand in.
struct Wind {
  Point direction{1, 0, 0};  ///< A unit vector: that of the drag.
  double speed = 0;          ///< 0 if none is prescribed, as when a force drives the flow.

  /// That of the lift: across the wind, as near as can be to y in 2-D and to z in 3-D.
  Point liftDirection(int dimensions) const;
};

/// From the inlet with the largest flow, or else the initial flow, or else the drive. Once the run's length is known.
Wind findWind(const FlowCase& flowCase);

/// Fills in each body's `reference_velocity`, which is 0 for one that has no coefficients.
void referBodiesToWind(FlowCase& flowCase);

}  // namespace coppice::flow
