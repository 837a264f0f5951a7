#include "coppice/lbm/couplings/scalars/surroundings.hpp"

#include "coppice/lbm/couplings/scalars/scalar_cells.hpp"

namespace coppice::lbm::detail {

int rankOf(const Forest& forest, const LevelCell& cell) {
  return forest.owner(forest.find(forest.trees().blockAt(cell.level, cell.cell)).value());
}

std::optional<CellAddress> localAddressOf(const Forest& forest, const LevelCell& cell) {
  const BlockId block = forest.trees().blockAt(cell.level, cell.cell);
  const std::optional<int> local = forest.localIndex(forest.find(block).value());
  if (!local) return std::nullopt;
  return CellAddress{slotOf(*local - forest.firstLocalOf(cell.level)),
                     (cell.cell - forest.interval(block).min).as<int>()};
}

Surroundings::Surroundings(const FlowLevels& flow, const BlockId& block)
    : flow_(&flow), level_(block.level), cells_(flow.forest.interval(block)) {
  const Octrees& trees = flow.forest.trees();
  const FlowProblem& problem = flow.levels[level_].problem;
  for (int side = 0; side < 6; ++side) {
    const int axis = side / 2;
    const Cell next = (side % 2 == 0 ? cells_.min : cells_.max) + directionOfSide(side).as<std::int64_t>();
    if (!problem.periodic[axis] && !problem.grid.interval().contains(next)) {
      beyond_[side] = Beyond::nothing;
      continue;
    }
    const BlockId place = trees.blockAt(level_, cellStoodFor(problem, next));
    if (trees.isSplit(block) || (trees.holds(place) && !trees.isSplit(place))) continue;
    beyond_[side] = trees.holds(place) ? Beyond::finer : Beyond::coarser;
    CellInterval layer = cells_;
    layer.min[axis] = layer.max[axis] = (side % 2 == 0 ? cells_.min : cells_.max)[axis];
    labels_[side].emplace(flow.levels[levelBeyond(side)].problem, across(layer, side));
  }
}

/// The cells of the other level that touch a layer of this one.
CellInterval Surroundings::across(const CellInterval& cells, int side) const {
  const Octrees& trees = flow_->forest.trees();
  const int axis = side / 2;
  CellInterval other = beyond_[side] == Beyond::finer ? trees.refined(cells) : trees.coarsened(cells);
  other.min[axis] = other.max[axis] = side % 2 == 0 ? other.min[axis] - 1 : other.max[axis] + 1;
  return other;
}

std::vector<Surroundings::Neighbour> Surroundings::onOtherLevel(const Cell& cell, int side) const {
  const int level = levelBeyond(side);
  const CellInterval cells = across({cell, cell}, side);
  std::vector<Neighbour> found;
  cells.forEach([&](const Cell& other) {
    found.push_back({{level, cellStoodFor(flow_->levels[level].problem, other)},
                     labels_[side].value()(other) - 1,
                     1 / static_cast<double>(cells.cellCount()),
                     level > level_ ? 0.75 : 1.5});
  });
  return found;
}

}  // namespace coppice::lbm::detail
