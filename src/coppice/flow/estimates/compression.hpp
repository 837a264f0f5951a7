#pragma once

#include <string>
#include "coppice/app/scenario/setting.hpp"
#include "coppice/core/log.hpp"
#include "coppice/flow/case/flow_case.hpp"

// On the lattice, pressure changes the density, by an amount that grows with the square of the time step. A flow is
// incompressible only while that change is small.
namespace coppice::flow {

/// The share by which the default time step lets pressure change the density.
inline constexpr double largestDefaultCompression = 0.01;

/// That, or less with porous zones, whose loss of pressure is the answer and errs by the whole change of density.
double defaultCompression(const lbm::FlowProblem& problem);

/// The share by which a pressure changes the density.
double compressionBy(double pressure, const lbm::FlowProblem& problem);

/// The assignment that gives a time step, for advice.
std::string stepSetting(const ScheduledFlow& flow, double timeStep);

/// Before a run: refuses a pressure that the lattice cannot hold, and warns of one that makes the flow inaccurate.
void checkCompression(const detail::Setting& scenario, const ScheduledFlow& flow, const Log& log);

/// After a run, for the relative change of the fluid's mass since the start.
void warnOfDensityDrift(const ScheduledFlow& flow, double drift, const Log& log);

}  // namespace coppice::flow
