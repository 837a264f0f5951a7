#include "coppice/lbm/planning/block_work.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <mutex>
#include <utility>

#include "coppice/device/detail/host_loop.hpp"
#include "coppice/field/detail/chunks.hpp"
#include "coppice/lbm/cells/solid_labels.hpp"
#include "coppice/lbm/physics/framework.hpp"

namespace coppice::lbm::detail {
namespace {

/// In updates of one bulk cell, from profiles on a CPU. docs/scaling.md has the case.
struct Costs {
  double curvedWallSide;
  double halfwayWallSide;
  double restingFaceCell;
  double movingFaceCell;
  double openFaceCell;
};
constexpr Costs momentCosts{29, 25, 3, 3, 3};
// The bulk kernel itself bounces populations back from halfway walls and resting faces.
constexpr Costs populationCosts{36, 0, 0, 11, 31};
constexpr Costs fluidAloneCosts{16, 0, 0, 6, 19};

double faceCellCost(const Costs& costs, const Face& face) {
  if (face.type == FaceType::pressure || face.type == FaceType::outflow) return costs.openFaceCell;
  return face.velocity.isZero() ? costs.restingFaceCell : costs.movingFaceCell;
}

struct ChunkCount {
  BlockCount count;
  std::map<std::uint16_t, std::int64_t> byLabel;
};

ChunkCount countChunk(const FlowProblem& problem, const CellInterval& cells) {
  const CellInterval around = cells.grown(1);
  const SolidLabels labels(problem, around);
  ChunkCount found;
  if (!labels.hasSolid()) return found;
  auto last = found.byLabel.end();
  const std::int64_t row = around.size().x;
  const std::int64_t layer = row * around.size().y;
  CellInterval{cells.min, {cells.min.x, cells.max.y, cells.max.z}}.forEach([&](const Cell& start) {
    const std::uint16_t* const first = &labels.all()[around.indexOf(start)];
    for (const std::uint16_t* cell = first; cell != first + cells.size().x; ++cell) {
      if (*cell == 0) {
        for (const std::int64_t step : {std::int64_t{1}, row, layer}) {
          found.count.wallSides += (cell[-step] != 0 ? 1 : 0) + (cell[step] != 0 ? 1 : 0);
        }
        continue;
      }
      if (last == found.byLabel.end() || last->first != *cell) last = found.byLabel.try_emplace(*cell).first;
      ++last->second;
      ++found.count.solidCells;
    }
  });
  for (const auto& [label, inBody] : found.byLabel)
    found.count.conductingCells += problem.heat && problem.bodies[label - 1].conductor ? inBody : 0;
  return found;
}

/// Holds all cells that are solid or touch one.
CellInterval reachOfBodies(const FlowProblem& problem) {
  CellInterval reach{problem.grid.cells, {-1, -1, -1}};
  for (const Body& body : problem.bodies) {
    const CellInterval cells = cellsNear(problem.grid, body);
    if (!cells.empty()) reach = {componentMin(reach.min, cells.min), componentMax(reach.max, cells.max)};
  }
  if (reach.empty()) return {};
  reach = reach.grown(1);
  for (int axis = 0; axis < 3; ++axis) {
    if (!problem.periodic.at(axis) || (reach.min[axis] >= 0 && reach.max[axis] < problem.grid.cells[axis])) continue;
    reach.min[axis] = 0;
    reach.max[axis] = problem.grid.cells[axis] - 1;
  }
  return reach;
}

}  // namespace

void Census::update(std::span<const FlowProblem> problems, const Communicator& ranks, const Octrees& trees) {
  const std::optional<Octrees> earlier = std::exchange(trees_, trees);
  std::erase_if(counts_, [&](const Counted& entry) { return !trees.holds(entry.block); });
  std::erase_if(shares_, [&](const BodyShare& entry) { return !trees.holds(entry.block); });
  for (int level = 0; level < trees.levels(); ++level) {
    const CellInterval reach = reachOfBodies(problems[level]);
    if (reach.empty()) continue;
    std::vector<BlockId> blocks = trees.blocksOf(level);
    std::erase_if(blocks, [&](const BlockId& block) {
      return trees.interval(block).intersection(reach).empty() || (earlier && earlier->holds(block));
    });
    count(problems[level], ranks, blocks);
  }
  std::ranges::sort(counts_, BlockOrder(), &Counted::block);
}

void Census::count(const FlowProblem& problem, const Communicator& ranks, const std::vector<BlockId>& blocks) {
  // A run of the curve is compact, so a rank touches little of a voxel file.
  const auto startOf = [&](int rank) { return std::ssize(blocks) * rank / ranks.size(); };
  std::vector<std::pair<std::int64_t, CellInterval>> chunks;
  for (std::int64_t i = startOf(ranks.rank()); i < startOf(ranks.rank() + 1); ++i) {
    for (const CellInterval& chunk : chunksOf(trees_.value().interval(blocks[i]))) chunks.emplace_back(i, chunk);
  }
  std::vector<BlockCount> counts(blocks.size());
  std::mutex adding;
  forEachTask(std::ssize(chunks), [&](std::int64_t i) {
    const ChunkCount found = countChunk(problem, chunks[i].second);
    const std::int64_t block = chunks[i].first;
    const std::scoped_lock lock(adding);
    counts[block] = counts[block] + found.count;
    for (const auto& [label, cells] : found.byLabel) shares_.push_back({blocks[block], label - 1, cells});
  });
  ranks.allReduce(std::span(counts), std::plus{});
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    if (counts[i].solidCells + counts[i].wallSides > 0) counts_.push_back({blocks[i], counts[i]});
  }
}

BlockCount Census::countOf(const BlockId& block) const {
  const auto found = std::ranges::lower_bound(counts_, block, BlockOrder(), &Counted::block);
  return found != counts_.end() && found->block == block ? found->count : BlockCount();
}

std::vector<std::int64_t> Census::bodyCells(const Communicator& ranks, int level, std::size_t bodies) const {
  std::vector<std::int64_t> cells(bodies);
  for (const BodyShare& share : shares_) {
    if (share.block.level == level && !trees_.value().isSplit(share.block)) cells[share.body] += share.cells;
  }
  ranks.allReduce(std::span(cells), std::plus{});
  return cells;
}

double boundaryWork(const FlowProblem& problem, bool storesFluidAlone, const CellInterval& cells,
                    const BlockCount& count) {
  const Costs& onPopulations = storesFluidAlone ? fluidAloneCosts : populationCosts;
  const Costs& costs = problem.usesPopulations() ? onPopulations : momentCosts;
  const Point size = cells.size().as<double>();
  double faces = 0;
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    const bool touches = face % 2 == 0 ? cells.min[axis] == 0 : cells.max[axis] == problem.grid.cells[axis] - 1;
    if (touches && !problem.periodic.at(axis)) {
      faces += faceCellCost(costs, problem.faces.at(face)) * product(size) / size[axis];
    }
  }
  // Populations meet a face only in fluid cells, for which the block's mean porosity stands.
  if (problem.usesPopulations()) faces *= 1 - static_cast<double>(count.solidCells) / product(size);
  const double side = problem.walls == WallScheme::halfway ? costs.halfwayWallSide : costs.curvedWallSide;
  // Whole numbers add up to the same sum in any order.
  return std::round(faces) + side * static_cast<double>(count.wallSides);
}

}  // namespace coppice::lbm::detail
