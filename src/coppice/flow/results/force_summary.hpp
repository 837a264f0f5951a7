#pragma once

#include "coppice/app/scenario/value.hpp"
#include "coppice/core/log.hpp"
#include "coppice/flow/monitors/force_record.hpp"
#include "coppice/flow/results/final_state.hpp"

namespace coppice::flow {

/// Adds `bodies` to summary.json, and for a tunnel `total`.
void summarizeForces(const FlowCase& flowCase, const lbm::FlowPlan& plan, const FinalState& state,
                     const ForceRecord& forces, detail::Value& summary);

/// A line for each body and the total, and a warning for means that have not settled.
void announceForces(const FlowCase& flowCase, const FinalState& state, const ForceRecord& forces, const Log& log);

}  // namespace coppice::flow
