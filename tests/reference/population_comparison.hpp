#pragma once

#include "reference/comparison.hpp"

namespace coppice::reference {

/// The same as `compareWithPlainLoop`, for the population engine. `moments` is the difference of the populations.
Difference compareWithPlainPopulations(lbm::FlowProblem problem, const Communicator& ranks, const Cell& blockCells,
                                       Device device, int steps);

}  // namespace coppice::reference
