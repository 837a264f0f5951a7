#pragma once

#include "coppice/app/platform/invocation.hpp"
#include "coppice/flow/case/flow_case.hpp"

namespace coppice::flow {

/// From [method], the length of the run, and what the case prescribes. Fills the defaults in.
Units chooseUnits(const detail::Invocation& invocation, const Attempt& attempt, const FlowSetup& setup);

}  // namespace coppice::flow
