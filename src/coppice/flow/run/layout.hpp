#pragma once

#include <vector>

#include "coppice/app/platform/block_budget.hpp"
#include "coppice/app/platform/invocation.hpp"
#include "coppice/flow/case/flow_case.hpp"
#include "coppice/flow/run/own_physics.hpp"
#include "coppice/lbm/flow_plan.hpp"

namespace coppice::flow {

/// Deals the blocks out to the ranks, and sets the problem's block budget. Its `bytes` include what the steady test,
/// the averages, an app's own physics and, on a CPU, the bodies and their surface file need. Throws InputError for a
/// body that the grid cannot see, a domain with no fluid or no path through it, and a lack of memory. Collective.
lbm::FlowPlan layOut(const detail::Invocation& invocation, FlowCase& flowCase, const OwnNeeds& own);

}  // namespace coppice::flow
