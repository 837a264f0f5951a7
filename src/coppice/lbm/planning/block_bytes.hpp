#pragma once

#include "coppice/lbm/engine/state_bytes.hpp"
#include "coppice/lbm/planning/block_work.hpp"

// Estimates of what an engine allocates on its device.
namespace coppice::lbm::detail {

/// For each cell, of the zones.
double inputBytes(const FlowProblem& problem);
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
