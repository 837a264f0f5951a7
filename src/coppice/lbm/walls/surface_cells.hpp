#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "coppice/device/detail/buffer.hpp"
#include "coppice/lbm/flow_problem.hpp"
#include "coppice/lbm/physics/framework.hpp"

namespace coppice::lbm::detail {

/// Linked cells by their index, in runs that each belong to one body.
struct SurfaceCells {
  /// One run for each body.
  SurfaceCells(Buffer<int> indices, std::vector<std::int64_t> firsts);

  SurfaceCells where(const std::function<bool(int)>& holds) const;
  /// From one run for each body to one for each of its parts. `positions` are those of all linked cells.
  SurfaceCells byPart(const FlowProblem& problem, std::span<const Cell> positions) const;

  Buffer<int> cells;  ///< May be empty for all cells in their order.
  std::vector<std::int64_t> starts;
  std::vector<int> bodies;  ///< Of each run.

 private:
  std::vector<int> indices() const;
};

}  // namespace coppice::lbm::detail
