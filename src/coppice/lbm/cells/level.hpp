#pragma once

#include <cmath>
#include <memory>

#include "coppice/lbm/flow_problem.hpp"

namespace coppice::lbm::detail {

class SurveyCache;

/// What an engine knows of being one level of a refined flow.
struct Level {
  int number = 0;
  bool startsBlank = false;              ///< Its state will come from the engine before a regridding.
  std::shared_ptr<SurveyCache> surveys;  ///< Null unless the flow adapts.
};

inline int levelOf(const FlowProblem& problem) { return problem.level ? problem.level->number : 0; }
inline bool startsBlank(const FlowProblem& problem) { return problem.level && problem.level->startsBlank; }

/// The same flow on the cells and steps of one level. Only the finest has the openings.
FlowProblem problemOfLevel(const FlowProblem& whole, Level level);

/// In 2-D a level is one of its own cells deep. This takes its masses, forces and flows to the depth of level 0.
inline double depthFactor(const FlowProblem& problem, int level) { return problem.grid.cells.z == 1 ? 1 << level : 1; }

/// Of one of a level's cells, in those of level 0.
inline double cellVolume(const FlowProblem& problem, int level) {
  return depthFactor(problem, level) / std::ldexp(1, 3 * level);
}

}  // namespace coppice::lbm::detail
