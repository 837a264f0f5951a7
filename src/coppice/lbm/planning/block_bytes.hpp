#pragma once

#include "coppice/lbm/planning/block_work.hpp"

// Estimates of what an engine allocates on its device.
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
double heatBytes(const FlowProblem& problem);
/// Output and digests pass through a buffer of one chunk.
double stagingBytes(const FlowProblem& problem, const Cell& blockCells);

/// The cells that a step works on, and what they take.
struct StoredCells {
  const FlowProblem& problem;
  bool fluidAlone;

  double countIn(const CellInterval& cells, const BlockCount& count) const {
    return static_cast<double>(cells.cellCount() - (fluidAlone ? count.solidCells : 0));
  }
  /// With generous allowances for what grows with the block's surfaces.
  double bytesOf(const Forest& forest, std::int64_t global, const BlockCount& count) const;
};

}  // namespace coppice::lbm::detail
