#pragma once

#include "coppice/forest/forest.hpp"
#include "coppice/lbm/flow_problem.hpp"

namespace coppice::lbm::detail {

/// Of a number that is computed with, and of one in the stored state.
double numberBytes(Precision precision);
double storedNumberBytes(Precision precision);
/// Of one copy of a cell's moments or populations.
double stateBytes(const FlowProblem& problem);
/// Rows of moments are padded to so many cells: a CPU's vector, and a GPU's memory sector or more. More would waste
/// memory on narrow blocks.
std::int64_t rowGranule(Precision precision);
/// Compact storage sweeps a rank's blocks in at least so many waves. More would save memory, but copy more cells
/// between them, and fill a GPU less.
inline constexpr int leastWaves = 8;
/// The slots in a wave, or 0 for other storage.
int slackOf(const FlowProblem& problem, const Forest& forest);

}  // namespace coppice::lbm::detail
