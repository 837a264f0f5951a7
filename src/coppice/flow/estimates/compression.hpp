#pragma once

#include "coppice/app/scenario/setting.hpp"
#include "coppice/core/log.hpp"
#include "coppice/flow/scenario/flow_case.hpp"

// On the lattice, pressure changes the density, by an amount that grows with the square of the time step. A flow is
// incompressible only while that change is small.
namespace coppice::flow {

/// The share by which a pressure changes the density.
double compressionBy(double pressure, const lbm::FlowProblem& problem);

/// Before a run: refuses a pressure that the lattice cannot hold, and warns of one that makes the flow inaccurate.
void checkCompression(const detail::Setting& scenario, const FlowCase& flowCase, const Log& log);

/// After a run, for the relative change of the fluid's mass since the start.
void warnOfDensityDrift(const FlowCase& flowCase, double drift, const Log& log);

}  // namespace coppice::flow
