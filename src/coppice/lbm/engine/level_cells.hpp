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

/// Each T has a translation unit of its own.
template <class T, class Access>
class LevelCellsOf final : public LevelCells {
 public:
  LevelCellsOf(const Access& access, const BlockTable& blocks) : access_(access), blocks_(&blocks) {}

  void startFetch(LevelTransfer& transfer) const override;
  void interpolate(const LevelTransfer& transfer) const override;
  void addDensity(double amount) const override;
  void markFluid(const ForestView<double>& marks) const override;
  std::vector<double> scores(Criterion::Kind kind, double threshold) const override;

 private:
  Access access_;
  const BlockTable* blocks_;
};

}  // namespace coppice::lbm::detail
