#pragma once

#include "coppice/lbm/flow_problem.hpp"

namespace coppice::lbm::detail {

/// Throws a UsageError that names the first member which cannot work.
void validate(const FlowProblem& problem);

}  // namespace coppice::lbm::detail
