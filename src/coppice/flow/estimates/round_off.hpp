#pragma once

#include "coppice/lbm/flow_problem.hpp"

namespace coppice::flow {

/// The share by which round-off alone may move a velocity or a force.
double roundOffNoise(const lbm::FlowProblem& problem);

}  // namespace coppice::flow
