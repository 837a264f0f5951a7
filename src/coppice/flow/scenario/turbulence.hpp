#pragma once

#include "coppice/app/platform/invocation.hpp"
#include "coppice/flow/case/flow_case.hpp"

namespace coppice::flow {

struct Turbulence {
  double smagorinskyConstant = 0;
  lbm::SubgridModel model = lbm::SubgridModel::smagorinsky;
  double outflowViscosity = 0;
  bool hasSturdierChoice = false;  ///< The default does without a model, until the flow diverges.
};

/// For a flow whose units and collision are chosen. Warns of a scheme that is likely to diverge on this grid.
Turbulence readTurbulence(const detail::Invocation& invocation, const Attempt& attempt, const ScheduledFlow& flow);

}  // namespace coppice::flow
