#pragma once

#include <optional>

#include "coppice/app/scenario/value.hpp"
#include "coppice/core/log.hpp"
#include "coppice/flow/case/flow_case.hpp"
#include "coppice/flow/estimates/transients.hpp"
#include "coppice/lbm/flow.hpp"

namespace coppice::flow {

/// The flow through the domain, in proportion to the force that drives it.
struct Seepage {
  double porosity = 0;
  double permeability = 0;
  double uncertainty = 0;  ///< An estimate of the grid's error, as a share of the permeability.
  double reynolds = 0;     ///< Of the mean velocity in the pores, and their size.
  bool isDarcys = true;    ///< Otherwise inertia lowers it, and it is only an apparent permeability.
};

/// Of the present state. Nothing where the ratio says nothing of the geometry, as in a turbulent pipe. Collective.
std::optional<Seepage> measureSeepage(const FlowCase& flowCase, const lbm::FlowPlan& plan, lbm::Flow& flow);

void summarizeSeepage(const Seepage& seepage, detail::Value& summary);

void announceSeepage(const FlowCase& flowCase, const Seepage& seepage, bool converged, const Log& log);

}  // namespace coppice::flow
