#include "coppice/lbm/planning/flow_planner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "coppice/core/error.hpp"
#include "coppice/core/text.hpp"
#include "coppice/forest/detail/trees_of.hpp"
#include "coppice/lbm/cells/level.hpp"
#include "coppice/lbm/planning/block_bytes.hpp"
#include "coppice/lbm/populations/population_layout.hpp"

namespace coppice::lbm::detail {
namespace {

/// One level alone must hold an opening, to share its flow out. So it keeps clear of where any two overlap.
bool isNearOpening(const FlowProblem& problem, const BlockId& block, const CellInterval& cells) {
  if (problem.openings.empty() || block.level >= problem.refinement.finestLevel()) return false;
  const BoundingBox box = boundsOf(problem.grid, block.level, cells);
  return std::ranges::any_of(problem.openings, [&](const Opening& opening) {
    Point gap = opening.center - componentMin(componentMax(opening.center, box.min), box.max);
    if (problem.grid.cells.z == 1) gap.z = 0;
    return std::sqrt(dot(gap, gap)) < opening.radius + 8 * std::ldexp(problem.grid.spacing, -block.level);
  });
}

Octrees fixedTreesOf(const FlowProblem& problem, const Cell& blockCells) {
  Octrees trees = treesOf({.cells = problem.grid.cells, .blockCells = blockCells, .periodic = problem.periodic});
  if (problem.refinement.finestLevel() == 0) return trees;
  const SplitRule inRegion = splitRuleFor(problem.grid, problem.refinement.regions);
  const auto wanted = [&](const BlockId& block, const CellInterval& cells) {
    return inRegion(block, cells) || isNearOpening(problem, block, cells);
  };
  const std::int64_t budget = std::min(problem.refinement.maxBlocks, Forest::maxBlocks);
  if (trees.splitWhere(wanted, budget)) return trees;
  const double bytes = static_cast<double>(budget) * product(trees.blockCells().as<double>()) * bytesPerCell(problem);
  throw MemoryError(
      fmt::format("the refined regions need more than {} blocks, and so more than {}", budget, bytesText(bytes)));
}

bool isKept(const FlowProblem& problem, std::int64_t cells, const BlockCount& count) {
  return count.solidCells < cells || count.conductingCells > 0 || problem.keepsSolidBlocks;
}

}  // namespace

FlowPlanner::FlowPlanner(const FlowProblem& problem, Communicator ranks, const Cell& blockCells)
    : problem_(problem), ranks_(std::move(ranks)), fixed_(fixedTreesOf(problem, blockCells)) {}

FlowPlan FlowPlanner::plan(Octrees trees) {
  std::vector<FlowProblem> problems;
  problems.reserve(trees.levels());
  for (int level = 0; level < trees.levels(); ++level) problems.push_back(problemOfLevel(problem_, {level}));
  census_.update(problems, ranks_, trees);

  std::vector<StoredCells> stored;
  std::vector<LevelPlan> levels(trees.levels());
  std::vector<std::int64_t> leafFluid(trees.levels());
  std::int64_t updates = 0;
  for (int level = 0; level < trees.levels(); ++level) {
    std::int64_t fluid = 0;
    std::int64_t blocked = 0;
    for (const BlockId& block : trees.blocksOf(level)) {
      const std::int64_t cells = trees.interval(block).cellCount();
      const std::int64_t own = cells - census_.countOf(block).solidCells;
      if (!isKept(problem_, cells, census_.countOf(block))) continue;
      fluid += own;
      blocked += cells;
      ++levels[level].blocks;
      levels[level].cells += trees.isSplit(block) ? 0 : cells;
      leafFluid[level] += trees.isSplit(block) ? 0 : own;
    }
    stored.push_back({problems[level], problem_.usesPopulations() && storesFluidAlone(problem_, fluid, blocked)});
    updates += (stored.back().fluidAlone ? leafFluid[level] : levels[level].cells) << level;
  }

  // The bulk step takes as long over a solid cell that is stored as over a fluid one.
  const auto weight = [&](const BlockId& block, const CellInterval& cells) {
    const BlockCount count = census_.countOf(block);
    if (!isKept(problem_, cells.cellCount(), count)) return 0.0;
    const StoredCells& level = stored[block.level];
    return std::max(level.countIn(cells, count) + boundaryWork(level.problem, level.fluidAlone, cells, count), 1.0);
  };
  FlowPlan plan{.forest = Forest(ranks_, std::move(trees), weight),
                .bodyCells = std::vector<std::int64_t>(problem_.bodies.size()),
                .updatedCells = updates,
                .bodyVolumes = std::vector<double>(problem_.bodies.size()),
                .levels = levels};
  const Forest& forest = plan.forest;
  for (int level = 0; level < forest.levels(); ++level) {
    double bytes = stagingBytes(problem_, forest.blockCells());
    for (int local = forest.firstLocalOf(level); local < forest.firstLocalOf(level + 1); ++local) {
      const BlockId block = forest.localId(local);
      plan.work += std::ldexp(weight(block, forest.interval(block)), level);
      bytes += stored[level].bytesOf(forest, forest.globalIndex(local), census_.countOf(block));
    }
    plan.bytes += bytes;
    plan.levels[level].bytes = ranks_.allReduce(bytes, std::plus{});
    plan.fluidCells += leafFluid[level];
    plan.fluidVolume += static_cast<double>(leafFluid[level]) * cellVolume(problem_, level);
    const std::vector<std::int64_t> bodyCells = census_.bodyCells(ranks_, level, problem_.bodies.size());
    for (std::size_t body = 0; body < bodyCells.size(); ++body) {
      plan.bodyCells[body] += bodyCells[body];
      plan.bodyVolumes[body] += static_cast<double>(bodyCells[body]) * cellVolume(problem_, level);
    }
  }
  return plan;
}

}  // namespace coppice::lbm::detail
