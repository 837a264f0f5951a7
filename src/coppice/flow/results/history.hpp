#pragma once

#include <vector>

#include "coppice/flow/case/flow_case.hpp"
#include "coppice/lbm/flow_results.hpp"

namespace coppice::flow {

/// Those of history.csv, after the step and the time.
detail::Words historyColumns(const FlowSetup& flowCase);

std::vector<double> historyRow(const FlowCase& flowCase, const lbm::FlowTotals& totals,
                               const std::vector<lbm::BodyLoad>& loads, const std::vector<lbm::OpeningState>& openings,
                               const std::vector<lbm::HeatFlows>& scalars);

}  // namespace coppice::flow
