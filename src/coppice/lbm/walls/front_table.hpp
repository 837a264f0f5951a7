#pragma once

#include <vector>

#include "coppice/lbm/walls/front_kernel.hpp"
#include "coppice/lbm/walls/wall_table.hpp"

namespace coppice::lbm::detail {

/// A rank's links through the fronts of openings, on the host. See `DriveFronts`.
struct FrontTable {
  /// Collective. Throws an InputError on all ranks for an opening that cuts no link.
  FrontTable(const FlowProblem& problem, const LinkList& list, const WallTable& walls, const Forest& forest,
             const LatticeWeights& weights);

  std::vector<FrontCell> cells;      ///< By opening.
  std::vector<std::int64_t> starts;  ///< Of each opening's run in them, and the end of the last.
  std::vector<Cell> positions;       ///< Of the same cells, in global indices.
  std::vector<FrontLink<double>> links;
  std::vector<double> meanHeights;  ///< Of each opening's cells on all ranks, by their weights.
  std::vector<double> rimFactors;   ///< Each opening's flow over that of its links.
};

}  // namespace coppice::lbm::detail
