#pragma once

#include <memory>
#include <vector>

#include "coppice/lbm/cells/level.hpp"
#include "coppice/lbm/engine/engine.hpp"
#include "coppice/lbm/engine/level_transfer.hpp"
#include "coppice/lbm/levels/coupled_levels.hpp"

namespace coppice::lbm::detail {

template <class T>
std::unique_ptr<LevelEngine<T>> makeLevelEngine(const FlowProblem& problem, const Forest& forest, Device device);

/// An engine for each level of a forest, coupled as cover.hpp says. All that is not const is collective.
template <class T>
class LevelStack final : public CoupledLevels {
 public:
  LevelStack(FlowProblem problem, const Forest& forest, Device device);

  const FlowProblem& problem() const { return problem_; }
  /// Whether it has several levels, or may come to have them.
  bool isRefined() const { return isRefined_; }
  int count() const { return forest().levels(); }
  LevelEngine<T>& operator[](int level) const { return *engines_[level]; }
  std::size_t bytes() const;

  void advance(int level) override;
  void addDensity(double amount);
  /// With its couplings. Before the first step it starts again from the problem's initial state.
  void regrid(const Forest& forest);

 private:
  void startOn(const Forest& forest);
  /// Keeps the state. A level whose blocks stay keeps its engine too.
  void moveTo(const Forest& forest);
  FlowProblem problemOf(int level, bool blank) const;
  std::unique_ptr<LevelEngine<T>> makeEngine(int level, bool blank);
  void connect();
  void exchangeWithFiner(int level);
  void carryOut(LevelTransfer& transfer);
  void carryOutOnce(LevelTransfer transfer);
  void restrictWhereMerged(const Octrees& next);
  void moveLevel(int level, const Forest& earlier, std::int64_t step);

  FlowProblem problem_;
  bool isRefined_;
  Device device_;
  std::vector<std::shared_ptr<SurveyCache>> surveys_;
  std::vector<std::unique_ptr<LevelEngine<T>>> engines_;
  std::vector<LevelTransfer> toFiner_;  ///< By the coarser of the two levels.
  std::vector<LevelTransfer> toCoarser_;
};

}  // namespace coppice::lbm::detail
