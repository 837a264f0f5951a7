#pragma once

#include <functional>

#include "coppice/forest/detail/rims.hpp"
#include "coppice/lbm/engine/level_kernels.hpp"
#include "coppice/lbm/flow_problem.hpp"

namespace coppice::lbm::detail {

/// How some cells of one level follow from the next coarser or finer one.
struct LevelTransfer {
  /// `cellsOf` gives those of a block of `toLevel`. Collective.
  LevelTransfer(const FlowProblem& problem, const Forest& whole, Device device, int fromLevel, int toLevel,
                const std::function<Boxes(const BlockId&)>& cellsOf);

  std::size_t bytes() const { return fetch.bytes() + targets.bytes(); }

  int from;
  int to;
  int quartersPerCell;
  BoxFetch fetch;
  Buffer<TargetBox> targets;
};

}  // namespace coppice::lbm::detail
