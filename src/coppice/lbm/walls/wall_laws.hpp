#pragma once

#include <vector>

#include "coppice/lbm/flow_problem.hpp"

namespace coppice::lbm::detail {

/// See `WallLawTable`.
std::vector<double> tabulate(const WallLaw& distanceAt);

/// The laws of a problem's bodies, for `WallView`. Empty if no body has a wall model.
struct WallLaws {
  explicit WallLaws(const FlowProblem& problem);

  std::vector<double> tables;
  std::vector<int> starts;
};

}  // namespace coppice::lbm::detail
