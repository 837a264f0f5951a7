#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "coppice/app/scenario/value.hpp"
#include "coppice/core/log.hpp"
#include "coppice/flow/case/flow_case.hpp"
#include "coppice/flow/monitors/force_record.hpp"
#include "coppice/flow/results/seepage.hpp"
#include "coppice/lbm/flow.hpp"
#include "coppice/lbm/flow_plan.hpp"
#include "coppice/lbm/flow_results.hpp"

namespace coppice::flow {

/// The state in which a run ends.
struct FinalState {
  std::int64_t step = 0;
  lbm::FlowTotals totals;
  std::vector<lbm::BodyLoad> loads;
  std::vector<lbm::OpeningState> openings;
  std::optional<lbm::HeatFlows> heat;
  std::vector<lbm::HeatFlows> scalars;
  std::optional<Seepage> seepage;
  std::optional<bool> converged;  ///< For a run with a steady test or a permeability.
  std::optional<lbm::Divergence> divergence;
  std::string digest;
  std::int64_t bytes = 0;  ///< Of all ranks.
  double cellUpdates = 0;  ///< Since step 0.
};

/// Of the problem's `scalars`. Collective.
std::vector<lbm::HeatFlows> scalarFlows(const lbm::FlowProblem& problem, lbm::Flow& flow);

/// The flow's entries in summary.json.
detail::Value summarize(const FlowCase& flowCase, const lbm::FlowPlan& plan, const FinalState& state,
                        const ForceRecord& forces);

/// The chief of them, as lines for the user, with a warning for means that have not settled.
void announceResults(const FlowCase& flowCase, const FinalState& state, const ForceRecord& forces, const Log& log);

}  // namespace coppice::flow
