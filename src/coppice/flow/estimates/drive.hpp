#pragma once

#include "coppice/flow/case/flow_case.hpp"

// What pushes a fluid: a body force, zones, buoyancy, and differences of pressure, prescribed or needed by an inlet.
namespace coppice::flow {

struct Drive {
  double speed = 0;               ///< A rough estimate of the largest that it brings about.
  double pressure = 0;            ///< The largest difference that the fluid must bear.
  double prescribedPressure = 0;  ///< The part of that which the boundaries and the initial state set.
};

/// Over the times from 0 to `duration`.
Drive estimateDrive(const FlowSetup& setup, double duration);

/// The force per volume at a time: the body force, and the drop of pressure between opposite open faces.
/// It is zero along an axis on which fluid cannot pass through the domain.
Point drivingGradient(const lbm::FlowProblem& problem, const detail::Domain& domain, double time);

/// Whether fluid can pass through the domain along an axis.
bool isPassable(const lbm::FlowProblem& problem, int axis);

/// How many of the two faces across an axis hold the fluid beside them back.
int wallsAcross(const lbm::FlowProblem& problem, int axis);

/// The narrowest distance between the domain's faces across an axis, or its longest side if it has no such faces.
double widthAcross(const detail::Domain& domain, int axis);

}  // namespace coppice::flow
