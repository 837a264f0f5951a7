#pragma once

#include <optional>
#include <vector>

#include "coppice/lbm/flow_plan.hpp"
#include "coppice/lbm/planning/block_work.hpp"

namespace coppice::lbm::detail {

/// Lays a problem out on one forest after another, and looks at the cells of a block only when it is new.
class FlowPlanner {
 public:
  /// Keeps a reference to `problem`. Throws as `planFlow` does.
  FlowPlanner(const FlowProblem& problem, Communicator ranks, const Cell& blockCells);

  /// With the refined regions and the openings.
  const Octrees& fixedTrees() const { return fixed_; }
  /// Collective.
  FlowPlan plan(Octrees trees);

 private:
  const FlowProblem& problem_;
  Communicator ranks_;
  Octrees fixed_;
  Census census_;
};

}  // namespace coppice::lbm::detail
