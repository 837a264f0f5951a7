#pragma once

#include <cstdint>
#include <vector>

#include "coppice/comm/communicator.hpp"
#include "coppice/device/device.hpp"
#include "coppice/forest/forest.hpp"
#include "coppice/lbm/flow_problem.hpp"

namespace coppice::lbm {

/// One level of a plan, over all ranks.
struct LevelPlan {
  std::int64_t blocks = 0;  ///< Split ones too.
  std::int64_t cells = 0;   ///< Of its leaves.
  double bytes = 0;
};

/// A problem laid out over ranks, before any field is allocated. Its counts of cells are those of the leaves.
struct FlowPlan {
  Forest forest;                        ///< Without the blocks that are all solid.
  std::int64_t fluidCells = 0;          ///< Of all ranks.
  std::vector<std::int64_t> bodyCells;  ///< For each body, of all ranks. 0 if the grid cannot see it.
  double bytes = 0;                     ///< An estimate of what `Flow` allocates on this rank's device.
  std::int64_t updatedCells = 0;  ///< Of all ranks: the updates in a step, of which level n has 2^n for each cell.
  double work = 0;                ///< Of a step on this rank, walls and faces included, in cell updates.
  double fluidVolume = 0;         ///< In cells of level 0, as are those of the bodies.
  std::vector<double> bodyVolumes;
  std::vector<LevelPlan> levels;
};

/// The forest has the problem's refined regions, and also the blocks that `start` splits. Collective.
/// If the regions alone need more than `refinement.maxBlocks` blocks, it throws a MemoryError before it looks at a
/// cell.
FlowPlan planFlow(const FlowProblem& problem, const Communicator& communicator, const Cell& blockCells,
                  const SplitRule& start = {});

/// What an adaptive flow may take for each block of its budget, with what it needs while it regrids.
double bytesPerAdaptiveBlock(const FlowProblem& problem, const Cell& blockCells);

/// A block shape that is fast on this device, wastes few cells at the domain's end, and lets the ranks share evenly.
Cell defaultBlockCells(const Cell& cells, Device device, int ranks);
/// The same, with enough blocks on each rank for the problem's storage.
Cell defaultBlockCellsFor(const FlowProblem& problem, Device device, int ranks);

/// What each stored cell takes, without the lists and buffers that grow with surfaces.
double bytesPerCell(Precision precision);

/// The same for any collision, with zones and scalars. Where only fluid cells may be stored, it is the least that a
/// cell takes.
double bytesPerCell(const FlowProblem& problem);

/// What `Flow::addToAverages` adds to that.
double averageBytesPerCell(Precision precision);
/// And further, if the problem `keepsFluctuations`.
inline constexpr double fluctuationBytesPerCell = 11 * sizeof(double);

/// What `Flow::velocityChange` adds to that.
double velocityChangeBytesPerCell(Precision precision);

}  // namespace coppice::lbm
