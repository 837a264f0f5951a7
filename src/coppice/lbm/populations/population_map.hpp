#pragma once

#include <array>
#include <cstdint>

#include "coppice/core/arithmetic.hpp"
#include "coppice/device/detail/opaque.hpp"
#include "coppice/device/detail/read_only.hpp"
#include "coppice/field/detail/block_table.hpp"
#include "coppice/lbm/flow_method.hpp"
#include "coppice/lbm/lattices.hpp"
#include "coppice/lbm/populations/divisor.hpp"
#include "coppice/lbm/walls/links.hpp"

// A rank's populations are one array for each direction, over its *stored cells*: all cells of its blocks, or only the
// fluid ones. A cell's *place* counts the cells of the blocks, slot by slot and with x running fastest.
//
// A link is *cut* if it meets a body, a face of the domain or another rank. Kernels never cross such a link. They reach
// all other neighbours in place, in whatever block, so there are no ghost cells.
namespace coppice::lbm::detail {

using CellIndex = std::uint32_t;
inline constexpr CellIndex noCell = ~CellIndex{0};

/// Calls `visit` with a D2Q9, D3Q19 or D3Q27.
template <class Visit>
COPPICE_KERNEL auto withVelocitySet(Lattice lattice, const Visit& visit) {
  if (lattice == Lattice::d2q9) return visit(D2Q9());
  if (lattice == Lattice::d3q19) return visit(D3Q19());
  return visit(D3Q27());
}

/// A velocity set by the 27 directions' indices, for code that serves any.
struct LatticeTable {
  Lattice kind = Lattice::d3q27;
  int count = 0;
  DirectionSet directions = 0;
  std::array<std::int8_t, directionCount> numbers{};  ///< Within the set.
  std::array<double, directionCount> weights{};       ///< Zero for a direction that it lacks.

  static LatticeTable of(Lattice lattice);
};

struct PopulationBlock {
  BlockEntry entry;
  /// For each region around the block, from the place that a cell there would have in this block to its true one.
  std::array<CellIndex, directionCount> shifts{};
};

/// Where a cell's links lead, by their numbers in the velocity set. One that is cut leads to `noCell`.
template <class VelocitySet>
using Neighbours = std::array<CellIndex, static_cast<std::size_t>(VelocitySet::count)>;

/// A cell between its neighbours along x, each less `PopulationMap::reach`.
using RowCells = std::array<CellIndex, 3>;

struct PopulationMap {
  /// Places come in runs of so many, which lie in one block.
  static constexpr int runLength = 128;
  static constexpr std::uint8_t notFluid = 255;

  LatticeTable lattice;
  const PopulationBlock* blocks = nullptr;
  Vector3<unsigned> blockCells;
  CellIndex slotPlaces = 0;
  Divisor bySlotPlaces, byRowPlaces, byPlaneRows;
  CellIndex count = 0;      ///< Of the stored cells.
  std::int64_t stride = 0;  ///< Between the arrays of two directions. It fits 32 bits.

  // With all cells stored. A mark is 0 for a fluid cell with no cut link, or `notFluid`. Any other counts from 1 among
  // the cut sets of the cell's run. That takes a byte a cell, and not four.
  const std::uint8_t* marks = nullptr;
  const CellIndex* firstCutSets = nullptr;
  const DirectionSet* cutSets = nullptr;
  const std::uint32_t* markedRuns = nullptr;  ///< A bit for each run. They stay in a cache, and the marks do not.
  // Blocks that touch along x write to the same memory sectors, so a GPU works on several of them side by side.
  const CellIndex* slotsAlongX = nullptr;  ///< Filled up to whole groups with `noCell`.
  CellIndex sideBySide = 1;
  Divisor bySideBySide, byRunsInSlot;

  // With fluid cells alone, in the order of their places.
  const CellIndex* places = nullptr;
  const CellIndex* rowStarts = nullptr;   ///< For each row of each slot, and the end.
  const CellIndex* neighbours = nullptr;  ///< An array for each direction, less that at rest.

  COPPICE_KERNEL bool storesAll() const { return rowStarts == nullptr; }
  COPPICE_KERNEL bool isFluid(CellIndex cell) const { return !storesAll() || marks[cell] != notFluid; }

  static constexpr int toRunEnd(CellIndex place) { return runLength - static_cast<int>(place % runLength); }
  std::int64_t runs() const { return divideRoundingUp(count, runLength); }
  /// With all cells stored, the order in which a GPU takes the runs. Some turns give `noCell`.
  std::int64_t turnsAlongX() const { return roundUp(runs(), std::int64_t{sideBySide} * (slotPlaces / runLength)); }
  COPPICE_KERNEL CellIndex runAlongX(CellIndex turn) const {
    const CellIndex runsInSlot = slotPlaces / runLength;
    const CellIndex round = turn / bySideBySide;
    const CellIndex group = round / byRunsInSlot;
    const CellIndex slot = readOnly(slotsAlongX + (group * sideBySide + turn - round * sideBySide));
    return slot == noCell ? noCell : slot * runsInSlot + round - group * runsInSlot;
  }

  COPPICE_KERNEL CellIndex placeOf(const CellAddress& a) const {
    return a.slot * slotPlaces + a.cell.x + blockCells.x * (a.cell.y + blockCells.y * a.cell.z);
  }
  COPPICE_KERNEL CellAddress addressAt(CellIndex place) const {
    const CellIndex slot = place / bySlotPlaces;
    const CellIndex inSlot = place - slot * slotPlaces;
    const CellIndex row = inSlot / byRowPlaces;
    const CellIndex z = row / byPlaneRows;
    return {static_cast<int>(slot),
            Vector3<CellIndex>{inSlot - row * blockCells.x, row - z * blockCells.y, z}.as<int>()};
  }
  COPPICE_KERNEL CellAddress addressOf(CellIndex cell) const { return addressAt(storesAll() ? cell : places[cell]); }
  COPPICE_KERNEL Cell global(const CellAddress& a) const {
    return blocks[a.slot].entry.origin + a.cell.as<std::int64_t>();
  }

  /// The fluid cell at an address in a block, or `noCell`.
  COPPICE_KERNEL CellIndex find(const CellAddress& a) const {
    const CellIndex place = placeOf(a);
    if (storesAll()) return marks[place] == notFluid ? noCell : place;
    const std::int64_t row = (std::int64_t{a.slot} * blockCells.z + a.cell.z) * blockCells.y + a.cell.y;
    CellIndex first = rowStarts[row];
    for (CellIndex end = rowStarts[row + 1]; first < end;) {
      const CellIndex middle = first + (end - first) / 2;
      if (places[middle] == place) return middle;
      if (places[middle] < place) {
        first = middle + 1;
      } else {
        end = middle;
      }
    }
    return noCell;
  }

  /// The place of a neighbour in one of this rank's blocks.
  COPPICE_KERNEL CellIndex placeBeside(CellIndex place, const CellAddress& a, const Vector3<int>& size,
                                       const Direction& c) const {
    const auto side = [](int index, int step, int end) {
      return step < 0 ? (index == 0 ? -1 : 0) : (step > 0 && index == end - 1 ? 1 : 0);
    };
    auto region = static_cast<std::uint32_t>(directionIndex(
        Direction{side(a.cell.x, c.x, size.x), side(a.cell.y, c.y, size.y), side(a.cell.z, c.z, size.z)}));
    makeOpaque(region);  // Or the sum is taken in 64 bits.
    return place + c.x + blockCells.x * (c.y + blockCells.y * c.z) + readOnly(&blocks[a.slot].shifts[region]);
  }

  COPPICE_KERNEL DirectionSet cutSetAt(CellIndex place, std::uint8_t mark) const {
    return mark == 0 ? 0 : cutSets[firstCutSets[place / runLength] + mark - 1];
  }

  COPPICE_KERNEL bool hasMarks(CellIndex run) const { return (readOnly(markedRuns + run / 32) >> run % 32 & 1) != 0; }

  /// Most cells have no mark in their run, and no link that leaves their block along y or z. All their neighbours lie
  /// at fixed distances from these three. Any other cell gets `noCell` in the middle.
  template <class VelocitySet>
  COPPICE_KERNEL RowCells rowAround(CellIndex cell) const {
    const CellAddress a = addressAt(cell);
    const PopulationBlock& block = blocks[a.slot];
    const Vector3<int> last{readOnly(&block.entry.size.x) - 1, readOnly(&block.entry.size.y) - 1,
                            readOnly(&block.entry.size.z) - 1};
    // All loads come first, so that a GPU waits for them once.
    const CellIndex back = readOnly(&block.shifts[centreDirection - 1]);
    const CellIndex forth = readOnly(&block.shifts[centreDirection + 1]);
    const bool marked = hasMarks(cell / runLength);
    const bool inner =
        a.cell.y > 0 && a.cell.y < last.y && (VelocitySet::dimensions == 2 || (a.cell.z > 0 && a.cell.z < last.z));
    const CellIndex middle = cell - reach<VelocitySet>();
    return {middle - 1 + (a.cell.x == 0 ? back : 0), inner && !marked ? middle : noCell,
            middle + 1 + (a.cell.x == last.x ? forth : 0)};
  }
  /// It keeps those distances from being negative.
  template <class VelocitySet>
  COPPICE_KERNEL CellIndex reach() const {
    return blockCells.x * (VelocitySet::dimensions == 2 ? 1 : blockCells.y + 1);
  }
  /// To the neighbour in a direction, from `rowAround(cell)[c.x + 1]`.
  template <class VelocitySet>
  std::int64_t distanceFromRow(const Direction& c) const {
    return reach<VelocitySet>() + std::int64_t{blockCells.x} * (c.y + std::int64_t{blockCells.y} * c.z);
  }

  /// False for a cell that is not fluid.
  template <class VelocitySet, bool StoresAll>
  COPPICE_KERNEL bool findNeighbours(CellIndex cell, Neighbours<VelocitySet>& found) const {
    constexpr int rest = VelocitySet::count / 2;
    if constexpr (StoresAll) {
      const std::uint8_t mark = hasMarks(cell / runLength) ? readOnly(marks + cell) : 0;
      const CellAddress a = addressAt(cell);
      const Vector3<int> size = blocks[a.slot].entry.size;
      COPPICE_UNROLL
      for (int q = 0; q < VelocitySet::count; ++q)
        found[q] = q == rest ? cell : placeBeside(cell, a, size, VelocitySet::direction(q));
      if (mark == 0) return true;
      if (mark == notFluid) return false;
      const DirectionSet cut = cutSetAt(cell, mark);
      COPPICE_UNROLL
      for (int q = 0; q < VelocitySet::count; ++q)
        found[q] = holds(cut, directionIndex(VelocitySet::direction(q))) ? noCell : found[q];
    } else {
      COPPICE_UNROLL
      for (int q = 0; q < VelocitySet::count; ++q)
        found[q] = q == rest ? cell : readOnly(neighbours + (q < rest ? q : q - 1) * stride + cell);
    }
    return true;
  }

  /// For one link of a fluid cell, by its direction's index.
  COPPICE_KERNEL CellIndex neighbourOf(CellIndex cell, int direction) const {
    if (direction == centreDirection) return cell;
    if (!storesAll())
      return neighbours[(lattice.numbers[direction] - (direction > centreDirection ? 1 : 0)) * stride + cell];
    if (holds(cutSetAt(cell, marks[cell]), direction)) return noCell;
    const CellAddress a = addressAt(cell);
    return placeBeside(cell, a, blocks[a.slot].entry.size, directionAt(direction));
  }
};

}  // namespace coppice::lbm::detail
