#pragma once

#include <vector>
#include "coppice/app/platform/invocation.hpp"
#include "coppice/flow/case/flow_case.hpp"

// The stages in which a flow scenario is read. All throw InputError, and are collective.
namespace coppice::flow {

/// All that does not depend on the time step. An app with keys of its own may have sections that this does not know.
FlowSetup readFlowSetup(const detail::Invocation& invocation, bool hasOwnKeys = false);

/// The time step, and all that follows from it.
ScheduledFlow scheduleFlow(const detail::Invocation& invocation, const FlowSetup& setup, const Attempt& attempt);

/// `ownFields` are those that an app offers beside the flow's.
FlowOutput readFlowOutput(const detail::Invocation& invocation, const ScheduledFlow& flow,
                          const std::vector<detail::ViewOffer::Field>& ownFields = {});

/// Refuses the keys that nobody has asked for, and a checkpoint of another problem.
void finishReading(const detail::Invocation& invocation, const FlowCase& flowCase);

}  // namespace coppice::flow
