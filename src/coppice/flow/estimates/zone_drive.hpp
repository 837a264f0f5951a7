#pragma once

#include <functional>
#include <vector>
#include "coppice/flow/case/flow_case.hpp"

// What zones do to the flow along an axis, as a balance of momentum in one dimension. Pressures are over the density.
namespace coppice::flow {

/// The pressure that a superficial velocity u loses in porous zones is `linear` u + `quadratic` u².
struct Resistance {
  double linear = 0;
  double quadratic = 0;

  double dropAt(double speed) const { return (linear + quadratic * speed) * speed; }
  /// Infinite if nothing resists.
  double speedAt(double drop) const;
};

/// Of the zones that all of the flow has to pass.
Resistance resistanceAlong(const FlowSetup& setup, int axis);

/// The pressure that a stream builds up before the zones that it can pass by.
double pressureBeforePartialZones(const FlowSetup& setup, int axis, double speed);

/// What a zone's acceleration comes to over a run, along each axis.
struct Push {
  Point peak;     ///< The largest magnitude anywhere.
  Point mean;     ///< The mean over the zone, at the time at which it is largest.
  Point impulse;  ///< The largest time integral of its magnitude at a point. Infinite if it is steady.
  double width;   ///< Half of its wavelength. Infinite if it is uniform.
};

Push pushOf(const FlowSetup& setup, std::size_t zone, double duration);

/// Whether the zones exert a net force along an axis at the start, or one that changes.
bool isPushedAlong(const FlowSetup& setup, int axis);

bool isPorous(const lbm::Zone& zone);

/// Whether any zone accelerates the fluid, and whether any resists it.
bool hasDrivingZone(const lbm::FlowProblem& problem);
bool hasPorousZone(const lbm::FlowProblem& problem);

/// The least permeability of the zones that all of the flow has to pass. Infinite if there are none.
double leastPermeability(const FlowSetup& setup);

/// For `FlowSetup::brakingRate`.
double brakingRate(const FlowSetup& setup, double duration);

}  // namespace coppice::flow
