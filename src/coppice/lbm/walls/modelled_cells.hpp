#pragma once

#include <vector>

#include "coppice/lbm/walls/wall_table.hpp"

namespace coppice::lbm::detail {

/// One for each of the table's cells, or none if no body has a wall model.
std::vector<ModelledCell> modelledCellsOf(const FlowProblem& problem, const LinkList& list, const WallTable& table,
                                          const LatticeWeights& weights);

}  // namespace coppice::lbm::detail
