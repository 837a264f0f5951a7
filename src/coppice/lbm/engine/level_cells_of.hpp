#pragma once

#include "coppice/lbm/engine/level_cells.hpp"
#include "coppice/lbm/engine/level_transfer.hpp"
#include "coppice/sweep/for_each_cell.hpp"
#include "coppice/transfer/detail/block_scores.hpp"

namespace coppice::lbm::detail {

template <class T, class Access>
class LevelCellsOf final : public LevelCells {
 public:
  LevelCellsOf(const Access& access, const BlockTable& blocks) : access_(access), blocks_(&blocks) {}

  void startFetch(LevelTransfer& transfer) const override { transfer.fetch.start<T>(ReadPassed<T, Access>{access_}); }
  void interpolate(const LevelTransfer& transfer) const override {
    forEachCellOf(transfer.targets,
                  Interpolate<T, Access>{access_, transfer.fetch.data<T>(), transfer.quartersPerCell});
  }
  void addDensity(double amount) const override {
    forEachCell(*blocks_, AddDensity<T, Access>{access_, static_cast<T>(amount)});
  }
  void markFluid(const ForestView<double>& marks) const override {
    forEachCell(*blocks_, MarkFluid<Access>{access_, marks});
  }
  std::vector<double> scores(Criterion::Kind kind, double threshold) const override {
    Gradient gradient = Gradient::vorticity;
    if (kind == Criterion::Kind::velocityGradient) gradient = Gradient::ofVelocity;
    if (kind == Criterion::Kind::pressureGradient) gradient = Gradient::ofPressure;
    return blockScores(*blocks_, static_cast<int>(blocks_->entries().count()),
                       CriterionScore<T, Access>{access_, gradient, static_cast<T>(threshold)});
  }

 private:
  Access access_;
  const BlockTable* blocks_;
};

}  // namespace coppice::lbm::detail
