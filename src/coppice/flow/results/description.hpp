#pragma once

#include <vector>
#include "coppice/app/platform/block_budget.hpp"
#include "coppice/app/platform/invocation.hpp"
#include "coppice/flow/case/flow_case.hpp"
#include "coppice/lbm/flow_plan.hpp"

namespace coppice::flow {

/// Prints the size and the dimensionless numbers of a run, and warns of those that spoil its accuracy. Collective.
void describe(const detail::Invocation& invocation, const FlowCase& flowCase, const lbm::FlowPlan& plan);

/// The further lines and warnings, which no time step changes.
void describeSetUp(const FlowCase& flowCase, const Log& log);

std::vector<detail::LevelUse> levelsOf(const lbm::FlowPlan& plan);

}  // namespace coppice::flow
