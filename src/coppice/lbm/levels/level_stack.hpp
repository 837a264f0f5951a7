#pragma once

#include <memory>
#include <vector>

#include "coppice/lbm/cells/level.hpp"
#include "coppice/lbm/engine/engine.hpp"
#include "coppice/lbm/engine/level_transfer.hpp"

namespace coppice::lbm::detail {

template <class T>
std::unique_ptr<LevelEngine<T>> makeLevelEngine(const FlowProblem& problem, const Forest& forest, Device device);

/// An engine for each level of a forest, coupled as cover.hpp says. All that is not const is collective.
template <class T>
class LevelStack {
 public:
  /// Keeps a reference to `problem`.
  LevelStack(const FlowProblem& problem, const Forest& forest, Device device);

  const Forest& forest() const { return forest_; }
  int count() const { return forest_.levels(); }
  LevelEngine<T>& operator[](int level) const { return *engines_[level]; }
  std::size_t bytes() const;

  /// One step of a level, and all that the finer ones make meanwhile.
  void advance(int level);
  void addDensity(double amount);
  /// Starts again from the problem's initial state.
  void startOn(const Forest& forest);
  /// Keeps the state. A level whose blocks stay keeps its engine too.
  void moveTo(const Forest& forest);

 private:
  std::unique_ptr<LevelEngine<T>> makeEngine(int level, bool blank);
  void connect();
  void carryOut(LevelTransfer& transfer);
  void carryOutOnce(LevelTransfer transfer);
  void restrictWhereMerged(const Octrees& next);
  void moveLevel(int level, const Forest& earlier, std::int64_t step);

  const FlowProblem& problem_;
  Forest forest_;
  Device device_;
  std::vector<std::shared_ptr<SurveyCache>> surveys_;
  std::vector<std::unique_ptr<LevelEngine<T>>> engines_;
  std::vector<LevelTransfer> toFiner_;  ///< By the coarser of the two levels.
  std::vector<LevelTransfer> toCoarser_;
};

}  // namespace coppice::lbm::detail
