#pragma once

#include "coppice/flow/case/flow_case.hpp"

// How the boundaries start, and whether they have settled.
namespace coppice::flow {

/// In steps. 0 where a ramp would not make the start gentler, or would alter a prescribed curve.
double defaultRampSteps(const FlowSetup& setup);

/// With which the default ramp does not show in the results of a run of this duration.
double longestStepForRamp(const FlowSetup& setup, double duration);

/// Whether, from a step to the end of the run, every boundary and zone keeps its values to within a share of its
/// largest.
bool boundariesStayFrom(const ScheduledFlow& flow, std::int64_t step, double tolerance);

/// Whether a steady force or difference of pressure is all that moves the fluid.
bool isDrivenThrough(const ScheduledFlow& flow);

}  // namespace coppice::flow
