#pragma once

#include <span>

#include "coppice/flow/case/flow_case.hpp"

// How fast the drive changes. The lattice passes a change on only at the speed of its sound.
namespace coppice::flow {

/// In samples: 1/ω for a sine, and half the length of a pulse, however steep its sides. Infinite for a signal that
/// hardly changes. It may be part of a whole, such as the sum of all inflows, whose mean magnitude is `background`.
double timeScaleOf(std::span<const double> samples, double background = 0);

/// In seconds: the least of those of the prescribed flows, accelerations and differences of pressure, up to `duration`.
double driveTimeScale(const FlowSetup& setup, double duration);

}  // namespace coppice::flow
