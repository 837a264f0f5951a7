#pragma once

#include "coppice/core/log.hpp"
#include "coppice/flow/case/flow_case.hpp"

namespace coppice::flow {

/// Says how the bodies stand in the domain, and questions what is seldom meant.
void describeBodies(const FlowCase& flowCase, const Log& log);

}  // namespace coppice::flow
