#pragma once

#include "coppice/app/run/invocation.hpp"
#include "coppice/flow/scenario/flow_case.hpp"
#include "coppice/lbm/flow_plan.hpp"

namespace coppice::flow {

/// Prints the size and the dimensionless numbers of a run, and warns of those that spoil its accuracy. Collective.
void describe(const detail::Invocation& invocation, const FlowCase& flowCase, const lbm::FlowPlan& plan);

/// The further lines and warnings, which no time step changes.
void describeSetUp(const FlowCase& flowCase, const Log& log);

}  // namespace coppice::flow
