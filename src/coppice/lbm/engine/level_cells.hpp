#pragma once

#include <vector>

#include "coppice/field/detail/block_table.hpp"
#include "coppice/lbm/flow_problem.hpp"
#include "coppice/lbm/physics/framework.hpp"

namespace coppice::lbm::detail {

struct LevelTransfer;

/// The kernels of level_kernels.hpp on an engine's present state. The engine must `settle` after those that write.
class LevelCells {
 public:
  virtual ~LevelCells() = default;

  virtual void startFetch(LevelTransfer& transfer) const = 0;
  virtual void interpolate(const LevelTransfer& transfer) const = 0;
  virtual void addDensity(double amount) const = 0;
  virtual void markFluid(const ForestView<double>& marks) const = 0;
  /// By slot. The threshold is in lattice units.
  virtual std::vector<double> scores(Criterion::Kind kind, double threshold) const = 0;
};

}  // namespace coppice::lbm::detail
