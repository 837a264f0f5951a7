#pragma once

#include "coppice/lbm/flow_problem.hpp"

namespace coppice::lbm::detail {

/// With a zone for each face that has a `sustainedVelocity`, as deep as the mixing length on the problem's cells.
FlowProblem withSustainedLayers(FlowProblem problem);

}  // namespace coppice::lbm::detail
