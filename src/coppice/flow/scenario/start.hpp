#pragma once

#include "coppice/app/platform/invocation.hpp"
#include "coppice/flow/case/flow_case.hpp"

namespace coppice::flow {

/// Fills in the initial fields that the scenario leaves out, and that the run in `fluid.start_from` has.
void takeStartFromRun(const detail::Invocation& invocation);
/// The same for a field of a flow app.
void takeStartOfOwnField(const detail::Invocation& invocation, const std::string& name);

/// A checkpoint holds each scalar less its first value in the domain's corner. If the file of its initial field is gone
/// or has changed, that value takes the field's place.
FlowSetup withStartOfCheckpoint(FlowSetup setup, const detail::Invocation& invocation);

}  // namespace coppice::flow
