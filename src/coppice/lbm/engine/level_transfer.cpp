#include "coppice/lbm/engine/level_transfer.hpp"

#include <algorithm>

#include "coppice/device/detail/host_loop.hpp"
#include "coppice/field/detail/chunks.hpp"
#include "coppice/lbm/cells/solid_labels.hpp"

namespace coppice::lbm::detail {

LevelTransfer::LevelTransfer(const FlowProblem& problem, const Forest& whole, Device device, int fromLevel, int toLevel,
                             const std::function<Boxes(const BlockId&)>& cellsOf)
    : from(fromLevel), to(toLevel), quartersPerCell(to > from ? 2 : 8) {
  const Octrees& trees = whole.trees();
  std::vector<CellInterval> nearBodies;
  for (const Body& body : problem.bodies) nearBodies.push_back(cellsNear(gridOfLevel(problem.grid, from), body));
  const auto sourceOf = [&](const CellInterval& cells) {
    CellInterval source = to > from ? trees.coarsened(cells) : trees.refined(cells);
    if (to > from) source = trees.grown(source, 1);
    // Beside a wall, a cube of fluid cells may lie one further off.
    const auto meets = [&](const CellInterval& near) { return !near.intersection(source).empty(); };
    if (std::ranges::any_of(nearBodies, meets)) source = trees.grown(source, 1);
    for (int axis = 0; axis < 3; ++axis) {
      if (trees.isPeriodic(axis)) continue;
      source.min[axis] = std::max<std::int64_t>(source.min[axis], 0);
      source.max[axis] = std::min(source.max[axis], trees.cells(from)[axis] - 1);
    }
    return source;
  };

  std::vector<BlockChunk> wanted;
  std::vector<LevelBox> sources;
  const int first = whole.firstLocalOf(to);
  std::vector<Boxes> ofBlock(whole.firstLocalOf(to + 1) - first);
  forEachTask(std::ssize(ofBlock),
              [&](std::int64_t i) { ofBlock[i] = cellsOf(whole.localId(first + static_cast<int>(i))); });
  for (int local = first; local < first + std::ssize(ofBlock); ++local) {
    for (const CellInterval& cells : ofBlock[local - first]) {
      wanted.push_back({local, cells});
      sources.push_back({0, sourceOf(cells)});
    }
  }
  fetch = BoxFetch(whole.level(from), device, problem.precision == Precision::fp64 ? sizeof(double) : sizeof(float),
                   problem.rheology ? Passed::countWithStress : Passed::count, sources);

  const std::int64_t firstCentre = to > from ? -1 : 2;
  std::vector<TargetBox> boxes;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const auto& [local, cells] = wanted[i];
    const CellInterval& source = sources[i].cells;
    for (const CellInterval& chunk : chunksOf(cells, boxTileCells)) {
      const Cell quarters = chunk.min * std::int64_t{quartersPerCell} + Cell{firstCentre, firstCentre, firstCentre} -
                            source.min * std::int64_t{4};
      boxes.push_back({slotOf(local - first), (chunk.min - whole.interval(whole.localId(local)).min).as<int>(),
                       chunk.size().as<int>(), fetch.boxes()[i], source.size().as<int>(), quarters.as<int>()});
    }
  }
  targets = Buffer(device, boxes);
}

}  // namespace coppice::lbm::detail
