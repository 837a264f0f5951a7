#include "coppice/lbm/cells/cover.hpp"

#include <algorithm>
#include <functional>

#include "coppice/device/detail/host_loop.hpp"
#include "coppice/field/detail/block_table.hpp"

namespace coppice::lbm::detail {

Boxes spoiledByCoarser(const Octrees& trees, const BlockId& block) {
  if (block.level == 0) return {};
  return rimOf(trees, block, 2, [&](const BlockId& place) { return !trees.holds(place); });
}

Boxes besideLeaves(const Octrees& trees, const BlockId& block, int depth) {
  return rimOf(trees, block, depth, [&](const BlockId& place) { return !trees.isSplit(place); });
}

Cover::Cover(const Forest& whole, int level, Device device) : isFinest_(level + 1 == whole.levels()) {
  const Octrees& trees = whole.trees();
  const int first = whole.firstLocalOf(level);
  std::vector<std::uint32_t> marks(whole.firstLocalOf(level + 1) - first);
  exceptions_.resize(marks.size());
  forEachTask(std::ssize(marks), [&](std::int64_t slot) {
    const BlockId block = whole.localId(first + static_cast<int>(slot));
    const CellInterval cells = trees.interval(block);
    const bool split = trees.isSplit(block);
    marks[slot] = split ? CoverView::splitBit : 0;
    for (int side = 0; side < 2 * trees.dimensions(); ++side) {
      Direction step;
      step[side / 2] = side % 2 == 0 ? -1 : 1;
      const Cell beyond = (side % 2 == 0 ? cells.min : cells.max) + step.as<std::int64_t>();
      trees.forEachPlace(level, {beyond, beyond}, [&](const BlockId& place, const Cell& /*shift*/) {
        if (!trees.holds(place)) marks[slot] |= 1U << directionIndex(step);
      });
    }
    exceptions_[slot] = split ? besideLeaves(trees, block, 1) : spoiledByCoarser(trees, block);
    for (CellInterval& box : exceptions_[slot]) box = box.shifted(-cells.min);
  });
  for (const std::uint32_t mark : marks) splits_.push_back((mark & CoverView::splitBit) != 0);
  marks_ = Buffer(device, marks);
}

bool Cover::countsWallsAt(const CellAddress& address) const {
  const auto holdsCell = [&](const CellInterval& box) { return box.contains(address.cell.as<std::int64_t>()); };
  return splits_.empty() || std::ranges::any_of(exceptions_[address.slot], holdsCell) == isSplit(address.slot);
}

std::int64_t Cover::fluidCells(const Forest& level, std::span<const std::int64_t> solidCellsBySlot) const {
  std::int64_t cells = 0;
  for (const int local : level.localBlocks()) {
    if (!isSplit(slotOf(local)))
      cells += level.interval(level.localId(local)).cellCount() - solidCellsBySlot[slotOf(local)];
  }
  return level.communicator().allReduce(cells, std::plus{});
}

}  // namespace coppice::lbm::detail
