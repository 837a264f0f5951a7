#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "coppice/flow/results/seepage.hpp"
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
  std::optional<bool> converged;  ///< For a run with a steady test, a tunnel or a permeability.
  std::optional<lbm::Divergence> divergence;
  std::string digest;
  std::int64_t bytes = 0;  ///< Of all ranks.
  double cellUpdates = 0;  ///< Since step 0.
};

}  // namespace coppice::flow
