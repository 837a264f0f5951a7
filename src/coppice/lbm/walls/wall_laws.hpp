#pragma once

#include <vector>

#include "coppice/lbm/flow_problem.hpp"
#include "coppice/lbm/physics/viscosity_model.hpp"

namespace coppice::lbm::detail {

/// See `WallLawTable`.
std::vector<double> tabulate(const WallLaw& distanceAt);

/// That of the modelled wall with the most friction, by its law at half a cell. The viscosity is the lattice's.
FrictionBound<double> frictionBoundOf(const FlowProblem& problem, double viscosity);

/// The laws of a problem's bodies, for `WallView`. Empty if no body has a wall model.
struct WallLaws {
  explicit WallLaws(const FlowProblem& problem);

  std::vector<double> tables;
  std::vector<int> starts;
};

}  // namespace coppice::lbm::detail
