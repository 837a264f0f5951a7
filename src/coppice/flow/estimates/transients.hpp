#pragma once

#include "coppice/flow/scenario/flow_case.hpp"

// How the boundaries start, and whether they have settled.
namespace coppice::flow {

/// In seconds. 0 where a ramp would not make the start gentler, or would alter a prescribed curve.
double defaultRamp(const FlowCase& flowCase);

/// With which the default ramp does not show in the results of a run of this duration.
double longestStepForRamp(const FlowCase& flowCase, double duration);

/// Whether, from a step to the end of the run, every boundary keeps its values to within a share of its largest.
bool boundariesStayFrom(const FlowCase& flowCase, std::int64_t step, double tolerance);

}  // namespace coppice::flow
