#pragma once

#include "coppice/app/run/run_driver.hpp"
#include "coppice/flow/monitors/divergence_watch.hpp"
#include "coppice/flow/run/flow_state.hpp"

namespace coppice::flow {

/// Has a run take the samples of its time averages, write the tables of its coefficients, and in a tunnel end when the
/// drag has settled. All four must outlive the run's loop. Collective.
void scheduleSampling(detail::RunDriver& run, const FlowCase& flowCase, FlowState& state, DivergenceWatch& watch);

}  // namespace coppice::flow
