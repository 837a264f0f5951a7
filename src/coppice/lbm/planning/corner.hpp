#pragma once

#include "coppice/lbm/flow_problem.hpp"

namespace coppice::lbm::detail {

/// The problem in so many of its first cells, for setting an app up where nothing is to be computed.
inline FlowProblem cornerOf(FlowProblem problem, const Cell& cells) {
  problem.grid.cells = cells;
  problem.openings.clear();
  problem.refinement = {};
  if (problem.storage == Storage::compact) problem.storage = Storage::automatic;
  return problem;
}

}  // namespace coppice::lbm::detail
