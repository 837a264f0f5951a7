#pragma once

#include "coppice/app/platform/invocation.hpp"

namespace coppice::flow {

/// Fills in the initial fields that the scenario leaves out, and that the run in `fluid.start_from` has.
void takeStartFromRun(const detail::Invocation& invocation);

}  // namespace coppice::flow
