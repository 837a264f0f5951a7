#include "coppice/forest/detail/block_search.hpp"
#include "coppice/lbm/flow_plan.hpp"
#include "coppice/lbm/planning/block_bytes.hpp"

namespace coppice::lbm {

Cell defaultBlockCells(const Cell& cells, Device device, int ranks) {
  // Blocks are long in x, where a halo cell costs a whole memory sector. The granules are the kernels' patches.
  return device.isGpu() ? coppice::detail::searchBlockCells(cells, ranks, {512, 64, 64}, {32, 16, 1})
                        : coppice::detail::searchBlockCells(cells, ranks, {256, 32, 64}, {8, 1, 1});
}

Cell defaultBlockCellsFor(const FlowProblem& problem, Device device, int ranks) {
  const int shares = problem.storage == Storage::compact ? detail::leastWaves : 1;
  return defaultBlockCells(problem.grid.cells, device, ranks * shares);
}

}  // namespace coppice::lbm
