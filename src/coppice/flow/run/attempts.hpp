#pragma once

#include "coppice/app/platform/invocation.hpp"
#include "coppice/flow/run/simulation.hpp"

namespace coppice::flow {

/// Reads a scenario and runs it, with what `setUp` adds unless that is null. A run whose defaults prove wrong starts
/// again with better ones. Collective.
Outcome runFlow(detail::Invocation invocation, const SetUp& setUp);

}  // namespace coppice::flow
