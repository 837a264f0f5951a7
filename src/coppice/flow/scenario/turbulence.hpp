#pragma once

#include "coppice/flow/scenario/flow_case.hpp"

namespace coppice::flow {

/// Once the units are chosen. Warns of a scheme that is likely to diverge on this grid.
void readTurbulence(const detail::Invocation& invocation, const Attempt& attempt, FlowCase& flowCase);

}  // namespace coppice::flow
