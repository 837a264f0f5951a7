#pragma once

#include <algorithm>
#include <cstdint>

#include "coppice/lbm/populations/population_map.hpp"

// Which cells a CPU can take as whole vectors in a swapped step, with all cells stored.
namespace coppice::lbm::detail {

/// Consecutive cells whose slots lie side by side, but for those of what enters through a row's *head* and *tail*: its
/// first and last cell.
struct Stretch {
  CellIndex first = 0;
  int count = 0;
  int inRow = count;  ///< Less than the count for several whole rows.
  bool hasHead = false;
  bool hasTail = false;
};

COPPICE_KERNEL bool anyMarks(const PopulationMap& map, CellIndex first, int count) {
  for (CellIndex run = first / PopulationMap::runLength; run <= (first + count - 1) / PopulationMap::runLength; ++run) {
    if (map.hasMarks(run)) return true;
  }
  return false;
}

constexpr DirectionSet directionsAlongX(int x) {
  DirectionSet set = 0;
  for (int direction = 0; direction < directionCount; ++direction)
    set |= directionAt(direction).x == x ? 1U << direction : 0;
  return set;
}

/// How many of these cells of one row, from the first on, are fluid and have the same cut links. Those that leave
/// through the head or the tail do not count.
COPPICE_KERNEL int countAlike(const PopulationMap& map, const Stretch& cells) {
  constexpr DirectionSet backwards = directionsAlongX(-1);
  constexpr DirectionSet forwards = directionsAlongX(1);
  const std::uint8_t* marks = map.marks + cells.first;
  const int model = cells.hasHead ? 1 : 0;
  if (marks[model] == PopulationMap::notFluid) return 0;
  const DirectionSet cut = map.cutSetAt(cells.first + model, marks[model]);
  const auto isAlike = [&](int i, DirectionSet ignored) {
    return marks[i] != PopulationMap::notFluid && ((map.cutSetAt(cells.first + i, marks[i]) ^ cut) & ~ignored) == 0;
  };
  if (cells.hasHead && !isAlike(0, backwards)) return 0;
  const int beforeTail = cells.count - (cells.hasTail ? 1 : 0);
  for (int i = model; i < beforeTail;) {
    if (!isAlike(i, 0)) return i;
    // A mark stands for one cut set throughout a run.
    const int end = std::min(i + PopulationMap::toRunEnd(cells.first + i), beforeTail);
    const auto differs = [mark = marks[i]](std::uint8_t other) { return other != mark; };
    i = static_cast<int>(std::find_if(marks + i, marks + end, differs) - marks);
  }
  return cells.hasTail && isAlike(beforeTail, forwards) ? cells.count : beforeTail;
}

/// The longest stretch of whole vectors from `first` on, which may be empty.
COPPICE_KERNEL Stretch stretchAt(const PopulationMap& map, CellIndex first, CellIndex end, int lanes) {
  const CellAddress a = map.addressAt(first);
  const Vector3<int> size = map.blocks[a.slot].entry.size;
  const int toRowEnd = size.x - a.cell.x;
  const int most = static_cast<int>(end - first);
  const bool hasHead = a.cell.x == 0;
  int inRow = std::min(toRowEnd, most);
  // One cell at least must be no end.
  if (inRow < lanes || toRowEnd < (hasHead ? 3 : 2)) return {};
  const bool marked = anyMarks(map, first, inRow);
  if (marked) inRow = countAlike(map, {first, inRow, inRow, hasHead, inRow == toRowEnd});
  inRow -= inRow % lanes;

  Stretch cells{first, inRow, inRow, hasHead, inRow == toRowEnd};
  if (marked || inRow != static_cast<int>(map.blockCells.x) || a.cell.y == 0) return cells;
  // The rows of a plane have their neighbours in the same blocks, but for the first and the last.
  for (int y = a.cell.y + 1; y < size.y - 1 && cells.count + inRow <= most; ++y) {
    if (anyMarks(map, first + cells.count, inRow)) break;
    cells.count += inRow;
  }
  return cells;
}

}  // namespace coppice::lbm::detail
