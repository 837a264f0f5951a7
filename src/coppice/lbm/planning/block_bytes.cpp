#include "coppice/lbm/planning/block_bytes.hpp"

#include <algorithm>

#include "coppice/core/arithmetic.hpp"
#include "coppice/field/detail/chunks.hpp"
#include "coppice/halo/detail/borrowed_view.hpp"
#include "coppice/lbm/cells/zone_inputs.hpp"
#include "coppice/lbm/couplings/scalars/scalar_memory.hpp"
#include "coppice/lbm/populations/population_map.hpp"
#include "coppice/lbm/walls/sustained_layer.hpp"

namespace coppice::lbm::detail {
namespace {

double surfaceBytes(const FlowProblem& problem, const Forest& forest, std::int64_t global, const BlockCount& count) {
  const double state = stateBytes(problem) + (problem.usesPopulations() ? 32 : 0);
  double bytes = sizeof(BorrowedBlock);

  // Each side of a wall has a linked cell with some nine links, and a solid cell behind it.
  const double fluid = static_cast<double>(forest.interval(forest.id(global)).cellCount() - count.solidCells);
  bytes += std::min(static_cast<double>(count.wallSides), 2 * fluid) *
           (state + 128 + (problem.hasWallModel() ? 96 : 0) + (problem.keepsSurfaceMeans ? 72 : 0));
  const Point size = forest.interval(forest.id(global)).size().as<double>();
  const auto waveOf = [slack = slackOf(problem, forest)](int local) { return slack == 0 ? 0 : slotOf(local) / slack; };
  for (const Direction& direction : neighbourDirections()) {
    const auto next = forest.neighbour(global, direction);
    const std::optional<int> local = next ? forest.localIndex(*next) : std::nullopt;
    if (local && waveOf(*local) == waveOf(forest.localIndex(global).value())) continue;
    // Another wave's cells, a message both ways, a face's ghost cells with their list, or what two levels fetch of each
    // other.
    const double layers = local ? 1 : (forest.id(global).level > 0 && !next ? 4 : 2);
    bytes += layers * state * (direction.x == 0 ? size.x : 1) * (direction.y == 0 ? size.y : 1) *
             (direction.z == 0 ? size.z : 1);
  }
  return bytes;
}

}  // namespace

double inputBytes(const FlowProblem& problem) {
  return (inputLayoutOf(withSustainedLayers(problem)).components + (problem.hasWallModel() ? 1 : 0)) *
         numberBytes(problem.precision);
}

double stagingBytes(const FlowProblem& problem, const Cell& blockCells) {
  return static_cast<double>(chunksOf(CellInterval::ofSize(blockCells)).front().cellCount()) * momentCount *
         numberBytes(problem.precision);
}

double StoredCells::bytesOf(const Forest& forest, std::int64_t global, const BlockCount& count) const {
  Cell slot = forest.blockCells();
  if (!problem.usesPopulations()) slot.x = roundUp(slot.x, rowGranule(problem.precision));
  const double places = product(slot.as<double>());
  const GhostLayers ghosts = scalarGhostLayers(problem.grid.cells);
  const Cell withInputGhosts = slot + Cell{2, 2, problem.grid.cells.z == 1 ? 0 : 2};
  const double besides = product(withInputGhosts.as<double>()) * inputBytes(problem) +
                         product((slot + ghosts.low + ghosts.high).as<double>()) * scalarBytesPerCell(problem) +
                         static_cast<double>(count.conductingCells) * conductorBytesPerCell +
                         surfaceBytes(problem, forest, global, count);
  if (!problem.usesPopulations()) {
    const int slack = slackOf(problem, forest);
    const double copies = slack == 0 ? 2 : 1 + static_cast<double>(slack) / forest.localBlockCount();
    return places * (copies * stateBytes(problem) + 1) + besides;
  }
  if (!fluidAlone) return (places + PopulationMap::runLength) * (stateBytes(problem) + 1.1) + besides;
  const double indices = LatticeTable::of(problem.lattice).count * sizeof(CellIndex);
  return countIn(forest.interval(forest.id(global)), count) * (stateBytes(problem) + indices) +
         places * sizeof(CellIndex) / static_cast<double>(slot.x) + besides;
}

}  // namespace coppice::lbm::detail
