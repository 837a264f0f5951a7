#include "coppice/lbm/cells/level.hpp"

#include <utility>

namespace coppice::lbm::detail {

FlowProblem problemOfLevel(const FlowProblem& whole, Level level) {
  FlowProblem problem = whole;
  problem.grid = gridOfLevel(whole.grid, level.number);
  problem.timeStep = std::ldexp(whole.timeStep, -level.number);
  problem.refinement = {};
  if (level.number < whole.refinement.finestLevel()) problem.openings.clear();
  problem.level = std::make_shared<Level>(std::move(level));
  return problem;
}

}  // namespace coppice::lbm::detail
