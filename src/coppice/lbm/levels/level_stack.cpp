#include "coppice/lbm/levels/level_stack.hpp"

#include <optional>
#include <ranges>
#include <utility>

#include "coppice/device/detail/trace_range.hpp"
#include "coppice/lbm/populations/population_engine_factory.hpp"
#include "coppice/lbm/walls/link_list.hpp"
#include "coppice/lbm/walls/sustained_layer.hpp"
#include "coppice/transfer/detail/block_move.hpp"

namespace coppice::lbm::detail {
namespace {

bool haveSameBlocks(const Forest& a, const Forest& b) {
  if (a.blockCount() != b.blockCount()) return false;
  for (std::int64_t block = 0; block < a.blockCount(); ++block) {
    if (a.id(block) != b.id(block) || a.owner(block) != b.owner(block)) return false;
  }
  return true;
}

}  // namespace

template <class T>
std::unique_ptr<LevelEngine<T>> makeLevelEngine(const FlowProblem& problem, const Forest& forest, Device device) {
  return problem.usesPopulations() ? makePopulationEngine<T>(problem, forest, device)
                                   : makeMomentEngine<T>(problem, forest, device);
}

template <class T>
LevelStack<T>::LevelStack(FlowProblem problem, const Forest& forest, Device device)
    : CoupledLevels(forest, device),
      problem_(std::move(problem)),
      isRefined_(forest.levels() > 1 || !problem_.refinement.criteria.empty()),
      device_(device),
      surveys_(Octrees::maxLevel + 1) {
  for (auto& cache : surveys_) {
    if (!problem_.refinement.criteria.empty()) cache = makeSurveyCache();
  }
  startOn(forest);
}

template <class T>
std::size_t LevelStack<T>::bytes() const {
  std::size_t sum = 0;
  for (const auto& engine : engines_) sum += engine->bytes();
  for (int level = 0; level + 1 < count(); ++level) sum += toFiner_[level].bytes() + toCoarser_[level].bytes();
  return sum;
}

template <class T>
void LevelStack<T>::advance(int level) {
  const FlowLevel& own = flow().levels[level];
  for (const auto& coupling : couplings() | std::views::reverse) coupling->beforeStep(own);
  engines_[level]->step();
  if (level + 1 < count()) {
    advance(level + 1);
    advance(level + 1);
  }
  for (const auto& coupling : couplings()) coupling->finishStep(own);
  if (isRefined_) exchangeWithFiner(level);
  for (const auto& coupling : couplings()) coupling->afterStep(own);
}

template <class T>
void LevelStack<T>::exchangeWithFiner(int level) {
  LevelEngine<T>& coarse = *engines_[level];
  if (level + 1 < count()) {
    const TraceRange range("couple levels");
    // In this order, as the fine cells beside a wall may read those that the first has set.
    carryOut(toCoarser_[level]);
    carryOut(toFiner_[level]);
    engines_[level + 1]->settle(2);
  }
  // Between its two steps a level's outer cells are spoiled, and after them the coarser level settles it.
  if (level == 0) coarse.settle(1);
  if (level > 0 && level + 1 < count() && coarse.stepCount() % 2 == 1) coarse.settle(0);
}

template <class T>
void LevelStack<T>::addDensity(double amount) {
  for (const auto& engine : engines_) {
    engine->cells()->addDensity(amount);
    engine->settle(0);
  }
}

template <class T>
FlowProblem LevelStack<T>::problemOf(int level, bool blank) const {
  return withSustainedLayers(isRefined_ ? problemOfLevel(problem_, {level, blank, surveys_[level]}) : problem_);
}

template <class T>
std::unique_ptr<LevelEngine<T>> LevelStack<T>::makeEngine(int level, bool blank) {
  const TraceRange range("make a level");
  return makeLevelEngine<T>(problemOf(level, blank), isRefined_ ? forest().level(level) : forest(), device_);
}

template <class T>
void LevelStack<T>::regrid(const Forest& forest) {
  for (const auto& coupling : couplings() | std::views::reverse) coupling->beforeRegrid(flow());
  if (engines_.front()->stepCount() > 0) {
    moveTo(forest);
  } else {
    startOn(forest);
  }
  for (const auto& coupling : couplings()) coupling->afterRegrid(flow());
}

template <class T>
void LevelStack<T>::startOn(const Forest& forest) {
  toFiner_.clear();
  toCoarser_.clear();
  engines_.clear();
  changingFlow().forest = forest;
  for (int level = 0; level < count(); ++level) engines_.push_back(makeEngine(level, false));
  connect();
}

template <class T>
void LevelStack<T>::connect() {
  std::vector<FlowLevel>& levels = changingFlow().levels;
  levels.clear();
  for (int level = 0; level < count(); ++level) {
    levels.push_back({level, problemOf(level, false), isRefined_ ? forest().level(level) : forest(),
                      slotOf(forest().firstLocalOf(level)), engines_[level].get()});
  }
  if (!isRefined_) return;
  const TraceRange range("connect levels");
  const Octrees& trees = forest().trees();
  const auto spoiledByFiner = [&](const BlockId& block) {
    if (!trees.isSplit(block)) return Boxes();
    return without(besideLeaves(trees, block, computedDepth + 1), besideLeaves(trees, block, computedDepth));
  };
  for (int level = 0; level < count(); ++level) {
    engines_[level]->setCover(Cover(forest(), level, device_));
    if (level + 1 == count()) break;
    toFiner_.emplace_back(problem_, forest(), device_, level, level + 1,
                          [&](const BlockId& block) { return spoiledByCoarser(trees, block); });
    toCoarser_.emplace_back(problem_, forest(), device_, level + 1, level, spoiledByFiner);
  }
}

template <class T>
void LevelStack<T>::carryOut(LevelTransfer& transfer) {
  engines_[transfer.from]->cells()->startFetch(transfer);
  transfer.fetch.finish();
  engines_[transfer.to]->cells()->interpolate(transfer);
}

template <class T>
void LevelStack<T>::carryOutOnce(LevelTransfer transfer) {
  carryOut(transfer);
  device_.synchronize();
}

/// Gives values to the deep cells that are to count again.
template <class T>
void LevelStack<T>::restrictWhereMerged(const Octrees& next) {
  const TraceRange range("merge blocks");
  const Octrees& trees = forest().trees();
  const auto merges = [&](const BlockId& block) { return trees.isSplit(block) && !next.isSplit(block); };
  const auto revived = [&](const BlockId& block) {
    if (!trees.isSplit(block)) return Boxes();
    const Boxes needed = rimOf(trees, block, computedDepth + 1, merges);
    return needed.empty() ? needed : without(needed, besideLeaves(trees, block, computedDepth));
  };
  for (int level = count() - 2; level >= 0; --level)
    carryOutOnce({problem_, forest(), device_, level + 1, level, revived});
}

template <class T>
void LevelStack<T>::moveLevel(int level, const Forest& earlier, std::int64_t step) {
  const TraceRange range("move a level");
  std::shared_ptr<Pool> state;
  std::vector<SurfaceMeans::Entry> means;
  if (level < earlier.levels()) {
    means = engines_[level]->surfaceMeans().entries();
    const std::shared_ptr<Pool> old = std::exchange(engines_[level], nullptr)->releaseState();
    state =
        std::make_shared<Pool>(Tiling(forest().level(level)), device_, old->slotShape().elementBytes(), old->options());
    moveBlocks(*old, *state);
  }
  engines_[level] = makeEngine(level, true);
  engines_[level]->adoptState(state, step << level);
  engines_[level]->surfaceMeans().adopt(means, forest().communicator());
  carryOutOnce({problem_, forest(), device_, level - 1, level, [&](const BlockId& block) {
                  return earlier.trees().holds(block) ? Boxes() : Boxes{forest().interval(block)};
                }});
}

template <class T>
void LevelStack<T>::moveTo(const Forest& forest) {
  const std::int64_t step = engines_.front()->stepCount();
  toFiner_.clear();
  toCoarser_.clear();
  restrictWhereMerged(forest.trees());
  const Forest earlier = std::exchange(changingFlow().forest, forest);
  engines_.resize(count());
  // Level 0 always has the same blocks.
  for (int level = 1; level < count(); ++level) {
    if (level >= earlier.levels() || !haveSameBlocks(earlier.level(level), forest.level(level)))
      moveLevel(level, earlier, step);
  }
  connect();
  for (const auto& engine : engines_) engine->settle(0);
}

template std::unique_ptr<LevelEngine<float>> makeLevelEngine(const FlowProblem&, const Forest&, Device);
template std::unique_ptr<LevelEngine<double>> makeLevelEngine(const FlowProblem&, const Forest&, Device);
template class LevelStack<float>;
template class LevelStack<double>;

}  // namespace coppice::lbm::detail
