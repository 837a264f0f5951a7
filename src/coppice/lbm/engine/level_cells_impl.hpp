#pragma once

#include "coppice/lbm/engine/level_access.hpp"
#include "coppice/lbm/engine/level_cells.hpp"
#include "coppice/lbm/engine/level_transfer.hpp"
#include "coppice/transfer/detail/block_scores.hpp"

namespace coppice::lbm::detail {

template <class T, class Access>
void LevelCellsOf<T, Access>::startFetch(LevelTransfer& transfer) const {
  transfer.fetch.start<T>(ReadPassed<T, Access>{access_});
}

template <class T, class Access>
void LevelCellsOf<T, Access>::interpolate(const LevelTransfer& transfer) const {
  forEachCellOf(transfer.targets, Interpolate<T, Access>{access_, transfer.fetch.data<T>(), transfer.quartersPerCell});
}

template <class T, class Access>
void LevelCellsOf<T, Access>::addDensity(double amount) const {
  forEachCell(*blocks_, AddDensity<T, Access>{access_, static_cast<T>(amount)});
}

template <class T, class Access>
void LevelCellsOf<T, Access>::markFluid(const ForestView<double>& marks) const {
  forEachCell(*blocks_, MarkFluid<Access>{access_, marks});
}

template <class T, class Access>
std::vector<double> LevelCellsOf<T, Access>::scores(Criterion::Kind kind, double threshold) const {
  return blockScores(*blocks_, static_cast<int>(blocks_->entries().count()),
                     CriterionScore<T, Access>{access_, kind, static_cast<T>(threshold)});
}

}  // namespace coppice::lbm::detail
