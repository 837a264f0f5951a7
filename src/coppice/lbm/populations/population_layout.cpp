#include "coppice/lbm/populations/population_layout.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "coppice/core/arithmetic.hpp"
#include "coppice/core/error.hpp"
#include "coppice/halo/detail/borrowed_ghosts.hpp"
#include "coppice/lbm/cells/cover.hpp"
#include "coppice/lbm/cells/level.hpp"

namespace coppice::lbm::detail {
namespace {

/// Rows stay aligned, and the arrays of the directions start in different cache sets.
std::int64_t strideFor(std::int64_t cells) { return roundUp(cells, 1024) + 64; }

}  // namespace

LatticeTable LatticeTable::of(Lattice lattice) {
  return withVelocitySet(lattice, [&](auto set) {
    LatticeTable table{lattice, set.count};
    for (int q = 0; q < set.count; ++q) {
      const int direction = directionIndex(set.direction(q));
      table.directions |= 1U << direction;
      table.numbers[direction] = static_cast<std::int8_t>(q);
      table.weights[direction] = set.weight(q);
    }
    return table;
  });
}

bool storesFluidAlone(const FlowProblem& problem, std::int64_t fluidCells, std::int64_t blockCells) {
  // The table of neighbours doubles the bytes of a cell in fp32, and trebles them in fp16.
  const std::int64_t growth = problem.precision == Precision::fp16 ? 3 : 2;
  return problem.storage == Storage::automatic ? growth * fluidCells < blockCells
                                               : problem.storage == Storage::fluidCells;
}

PopulationLayout::PopulationLayout(const FlowProblem& problem, WallGeometry& geometry, const Forest& forest,
                                   Device device)
    : forest_(forest),
      map_{.lattice = LatticeTable::of(problem.lattice), .blockCells = forest.blockCells().as<unsigned>()},
      solid_(geometry.solid()),
      links_(&geometry.links()) {
  const Communicator& ranks = forest.communicator();
  const std::int64_t slotPlaces = roundUp(product(forest.blockCells()), PopulationMap::runLength);
  const int mostBlocks = ranks.allReduce(forest.localBlockCount(), [](int a, int b) { return std::max(a, b); });
  if (static_cast<double>(slotPlaces) * mostBlocks >= noCell - strideFor(1)) {
    throw MemoryError("with populations, a rank's blocks may have at most 2^32 cells: use more ranks");
  }
  map_.slotPlaces = static_cast<CellIndex>(slotPlaces);
  map_.bySlotPlaces = Divisor(map_.slotPlaces);
  map_.byRowPlaces = Divisor(map_.blockCells.x);
  map_.byPlaneRows = Divisor(map_.blockCells.y);
  std::int64_t cells = 0;
  for (const int local : forest.localBlocks()) {
    cells += forest.interval(forest.localId(local)).cellCount();
    findBorderLinks(local, levelOf(problem) > 0);
  }
  const std::int64_t fluidCells = Cover().fluidCells(forest, links_->solidCells);
  const std::vector<PopulationBlock> blocks = listBlocks();
  blocks_ = Buffer(device, blocks);
  map_.blocks = blocks_.data();
  if (storesFluidAlone(problem, fluidCells, ranks.allReduce(cells, std::plus{}))) {
    listFluidCells(blocks, listCutCells());
  } else {
    markAllCells(listCutCells());
    orderAlongX();
  }
}

std::size_t PopulationLayout::bytes() const {
  return blocks_.bytes() + marks_.bytes() + firstCutSets_.bytes() + cutSets_.bytes() + markedRuns_.bytes() +
         slotsAlongX_.bytes() + places_.bytes() + rowStarts_.bytes() + neighbours_.bytes();
}

std::vector<CellIndex> PopulationLayout::runsAlongX() const {
  const std::vector<CellIndex> slots = slotsAlongX_.download();
  PopulationMap onHost = map_;
  onHost.slotsAlongX = slots.data();
  std::vector<CellIndex> runs(map_.turnsAlongX());
  for (CellIndex turn = 0; turn < runs.size(); ++turn) runs[turn] = onHost.runAlongX(turn);
  std::erase(runs, noCell);
  return runs;
}

void PopulationLayout::forgetSurvey() {
  solid_.reset();
  links_ = nullptr;
  borderLinks_ = std::vector<BorderLink>();
  hostPlaces_ = std::vector<CellIndex>();
  hostRowStarts_ = std::vector<CellIndex>();
}

CellIndex PopulationLayout::find(const CellAddress& address) const {
  if (map_.storesAll()) return isSolid(address) ? noCell : map_.placeOf(address);
  PopulationMap onHost = map_;
  onHost.places = hostPlaces_.data();
  onHost.rowStarts = hostRowStarts_.data();
  return onHost.find(address);
}

std::vector<PopulationBlock> PopulationLayout::listBlocks() const {
  std::vector<PopulationBlock> blocks(forest_.localBlockCount());
  for (const int local : forest_.localBlocks()) {
    PopulationBlock& block = blocks[slotOf(local)];
    block.entry = blockEntry(Tiling(forest_), local);
    for (const Direction& direction : neighbourDirections()) {
      const auto global = forest_.neighbour(forest_.globalIndex(local), direction);
      const auto next = global ? forest_.localIndex(*global) : std::nullopt;
      if (!next) continue;
      // Both addresses name the first cell of the region.
      const Vector3<int> size = blockEntry(Tiling(forest_), *next).size;
      CellAddress here{slotOf(local)};
      CellAddress there{slotOf(*next)};
      for (int axis = 0; axis < 3; ++axis) {
        here.cell[axis] = direction[axis] > 0 ? block.entry.size[axis] : direction[axis];
        there.cell[axis] = direction[axis] < 0 ? size[axis] - 1 : 0;
      }
      block.shifts[directionIndex(direction)] = map_.placeOf(there) - map_.placeOf(here);
    }
  }
  return blocks;
}

void PopulationLayout::findBorderLinks(int local, bool isFinerLevel) {
  const BlockId id = forest_.localId(local);
  const Cell size = forest_.interval(id).size();
  const LinkedCells linked{links_->cells.data(), std::ssize(links_->cells)};
  for (const Direction& region : neighbourDirections()) {
    const Direction outside = facesBeyond(forest_, id, region);
    const auto next = forest_.neighbour(forest_.globalIndex(local), region);
    // On level 0, a block that the forest leaves out is all solid.
    if (outside == Direction() && (next ? forest_.localIndex(*next).has_value() : !isFinerLevel)) continue;
    for (int direction = 0; direction < directionCount; ++direction) {
      if (!holds(map_.lattice.directions, direction)) continue;
      const CellInterval sources = regionBeyond(size, region, 1).shifted(-directionAt(direction).as<std::int64_t>());
      sources.intersection(CellInterval::ofSize(size)).forEach([&](const Cell& cell) {
        const CellAddress from{slotOf(local), cell.as<int>()};
        const std::int64_t index = linked.indexOf(from);
        const bool cut = index >= 0 && holds(links_->cells[index].directions, direction);
        if (!cut && !isSolid(from)) borderLinks_.push_back({from, direction, outside});
      });
    }
  }
}

std::vector<PopulationLayout::CutCell> PopulationLayout::listCutCells() const {
  std::vector<CutCell> all;
  for (const LinkedCell& cell : links_->cells) all.push_back({map_.placeOf(cell.address), cell.directions});
  for (const BorderLink& link : borderLinks_) all.push_back({map_.placeOf(link.from), 1U << link.direction});
  std::ranges::sort(all, {}, &CutCell::place);
  std::vector<CutCell> merged;
  for (const CutCell& cell : all) {
    if (merged.empty() || merged.back().place != cell.place) merged.push_back({cell.place, 0});
    merged.back().cut |= cell.cut & map_.lattice.directions;
  }
  return merged;
}

void PopulationLayout::markAllCells(const std::vector<CutCell>& cutCells) {
  map_.count = map_.slotPlaces * forest_.localBlockCount();
  map_.stride = strideFor(map_.count);
  std::vector<std::uint8_t> marks(map_.count, PopulationMap::notFluid);
  for (const int local : forest_.localBlocks()) {
    const Vector3<int> size = blockEntry(Tiling(forest_), local).size;
    const FieldView<const std::uint8_t> solid = solid_.value().constView().block(slotOf(local));
    for (int row = 0; row < size.y * size.z; ++row) {
      const std::uint8_t* flags = &solid(0, row % size.y, row / size.y);
      std::transform(flags, flags + size.x, &marks[map_.placeOf({slotOf(local), {0, row % size.y, row / size.y}})],
                     [](std::uint8_t flag) { return flag != 0 ? PopulationMap::notFluid : 0; });
    }
  }
  std::vector<CellIndex> firsts(map_.count / PopulationMap::runLength);
  std::vector<DirectionSet> sets;
  CellIndex lastRun = noCell;
  for (const auto& [place, cut] : cutCells) {
    const CellIndex run = place / PopulationMap::runLength;
    if (std::exchange(lastRun, run) != run) firsts[run] = static_cast<CellIndex>(sets.size());
    sets.push_back(cut);
    marks[place] = static_cast<std::uint8_t>(sets.size() - firsts[run]);
  }
  std::vector<std::uint32_t> markedRuns(divideRoundingUp(map_.runs(), 32));
  for (std::int64_t run = 0; run < map_.runs(); ++run) {
    const std::uint8_t* first = &marks[run * PopulationMap::runLength];
    if (std::accumulate(first, first + PopulationMap::runLength, 0) != 0) markedRuns[run / 32] |= 1U << run % 32;
  }
  markedRuns_ = Buffer(device(), markedRuns);
  map_.markedRuns = markedRuns_.data();
  marks_ = Buffer(device(), marks);
  firstCutSets_ = Buffer(device(), firsts);
  cutSets_ = Buffer(device(), sets);
  map_.marks = marks_.data();
  map_.firstCutSets = firstCutSets_.data();
  map_.cutSets = cutSets_.data();
}

void PopulationLayout::orderAlongX() {
  std::vector<int> locals = forest_.localBlocks();
  const CellInterval roots = CellInterval::ofSize(forest_.rootBlocks());
  std::ranges::sort(locals, {},
                    [&](int local) { return roots.indexOf(forest_.localId(local).position.as<std::int64_t>()); });
  map_.sideBySide = static_cast<CellIndex>(std::min<std::int64_t>(forest_.rootBlocks().x, 32));
  map_.bySideBySide = Divisor(map_.sideBySide);
  map_.byRunsInSlot = Divisor(map_.slotPlaces / PopulationMap::runLength);
  std::vector<CellIndex> slots(roundUp(std::ssize(locals), map_.sideBySide), noCell);
  std::ranges::transform(locals, slots.begin(), slotOf);
  slotsAlongX_ = Buffer(device(), slots);
  map_.slotsAlongX = slotsAlongX_.data();
}

void PopulationLayout::listFluidCells(const std::vector<PopulationBlock>& blocks,
                                      const std::vector<CutCell>& cutCells) {
  const Vector3<int> whole = map_.blockCells.as<int>();
  for (const PopulationBlock& block : blocks) {
    const auto [slot, level, size, origin] = block.entry;
    const FieldView<const std::uint8_t> solid = solid_.value().constView().block(slot);
    for (int row = 0; row < whole.y * whole.z; ++row) {
      hostRowStarts_.push_back(static_cast<CellIndex>(hostPlaces_.size()));
      const int y = row % whole.y;
      const int z = row / whole.y;
      for (int x = 0; y < size.y && z < size.z && x < size.x; ++x) {
        if (solid(x, y, z) == 0) hostPlaces_.push_back(map_.placeOf({slot, {x, y, z}}));
      }
    }
  }
  map_.count = static_cast<CellIndex>(hostPlaces_.size());
  map_.stride = strideFor(map_.count);
  hostRowStarts_.push_back(map_.count);
  std::vector<DirectionSet> cuts(map_.count);
  auto cell = hostPlaces_.begin();
  for (const auto& [place, cut] : cutCells) {
    cell = std::find(cell, hostPlaces_.end(), place);
    cuts[cell - hostPlaces_.begin()] = cut;
  }

  PopulationMap onHost = map_;
  onHost.blocks = blocks.data();
  onHost.places = hostPlaces_.data();
  onHost.rowStarts = hostRowStarts_.data();
  neighbours_ = Buffer<CellIndex>(device(), (map_.lattice.count - 1) * map_.stride);
  CellIndex* table = neighbours_.data();
  std::vector<CellIndex> found(map_.count);
  for (int direction = 0; direction < directionCount; ++direction) {
    if (direction == centreDirection || !holds(map_.lattice.directions, direction)) continue;
#pragma omp parallel for schedule(static)
    for (CellIndex i = 0; i < map_.count; ++i) {
      found[i] = noCell;
      if (holds(cuts[i], direction)) continue;
      const CellAddress a = onHost.addressOf(i);
      found[i] = onHost.find(
          onHost.addressAt(onHost.placeBeside(hostPlaces_[i], a, blocks[a.slot].entry.size, directionAt(direction))));
    }
    copyBytes(device(), found.data(), table, found.size() * sizeof(CellIndex));
    table += map_.stride;
  }
  places_ = Buffer(device(), hostPlaces_);
  rowStarts_ = Buffer(device(), hostRowStarts_);
  map_.places = places_.data();
  map_.rowStarts = rowStarts_.data();
  map_.neighbours = neighbours_.data();
}

}  // namespace coppice::lbm::detail
