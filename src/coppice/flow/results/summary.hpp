#pragma once

#include <vector>

#include "coppice/app/scenario/value.hpp"
#include "coppice/core/log.hpp"
#include "coppice/flow/case/flow_case.hpp"
#include "coppice/flow/monitors/force_record.hpp"
#include "coppice/flow/results/final_state.hpp"
#include "coppice/lbm/flow.hpp"
#include "coppice/lbm/flow_plan.hpp"
#include "coppice/lbm/flow_results.hpp"

namespace coppice::flow {

/// Of the problem's `scalars`. Collective.
std::vector<lbm::HeatFlows> scalarFlows(const lbm::FlowProblem& problem, lbm::Flow& flow);

/// The flow's entries in summary.json.
detail::Value summarize(const FlowCase& flowCase, const lbm::FlowPlan& plan, const FinalState& state,
                        const ForceRecord& forces);

/// The chief of them, as lines for the user, with a warning for means that have not settled.
void announceResults(const FlowCase& flowCase, const FinalState& state, const ForceRecord& forces, const Log& log);

}  // namespace coppice::flow
