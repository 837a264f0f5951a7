#pragma once

#include "coppice/app/detail/setting.hpp"

namespace coppice::flow {

struct FlowCase;

/// The share by which the default time step lets pressure change the density.
inline constexpr double largestDefaultCompression = 0.01;

/// What ties a scenario's seconds to the lattice's steps.
struct Units {
  double timeStep = 1;
  double referenceVelocity = 0;     ///< 0 if nothing drives the flow.
  bool isReferenceGiven = false;    ///< By the user, so that the coefficients refer to it too.
  bool isStepGiven = false;         ///< By the user, so that the run never shortens it.
  double machNumber = 0;            ///< On the lattice, of the reference velocity or any larger prescribed speed.
  double costOfPressureOffset = 1;  ///< The factor by which `Drive::offset` shortens the default time step.
};

/// From [method], the length of the run, and what the case prescribes. Fills the defaults in.
Units chooseUnits(const detail::Setting& scenario, const FlowCase& flowCase);

}  // namespace coppice::flow
