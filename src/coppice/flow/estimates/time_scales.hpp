#pragma once

#include "coppice/flow/case/flow_case.hpp"

// Rough times, in seconds, in which things cross the domain.
namespace coppice::flow {

/// In which the slowest mode decays between the walls, or in the pores. Heat may have to cross the whole domain.
double viscousTime(const FlowSetup& setup);
double conductionTime(const FlowSetup& setup);

/// In which the largest inflow up to `duration` replaces the fluid. Infinite without one.
double flushingTime(const FlowSetup& setup, double duration);

/// The steps in which the lattice's sound crosses the domain's longest side.
double soundCrossingSteps(const detail::Domain& domain);

}  // namespace coppice::flow
