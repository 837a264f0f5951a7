#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "coppice/device/detail/buffer.hpp"
#include "coppice/forest/detail/rims.hpp"
#include "coppice/forest/forest.hpp"
#include "coppice/lbm/cells/cell_address.hpp"
#include "coppice/lbm/cells/cover_view.hpp"

// Two levels overlap, as in Schönherr et al. (2011). Count the coarse cells inwards from where the fine level starts:
// - At depth 1 lie the fine level's two outer layers. Its two steps spoil them, and the coarse level sets them anew.
// - The coarse level computes depths 1 and 2 itself.
// - Its step spoils depth 3, which the fine level sets anew. Deeper cells run on, and nothing that counts reads them.
// So an engine needs no ghost cells at its level's end, and nothing is interpolated in time.
namespace coppice::lbm::detail {

/// The cells of a block that come from the coarser level.
Boxes spoiledByCoarser(const Octrees& trees, const BlockId& block);
/// The cells of a split block that lie within `depth` cells of a leaf of its level.
Boxes besideLeaves(const Octrees& trees, const BlockId& block, int depth);
inline constexpr int computedDepth = 2;

/// How the other levels lie to a rank's blocks of one.
class Cover {
 public:
  Cover() = default;
  Cover(const Forest& whole, int level, Device device);

  CoverView view() const { return {marks_.data()}; }
  bool isFinest() const { return isFinest_; }
  bool isSplit(int slot) const { return !splits_.empty() && splits_[slot]; }
  /// Whether this level's wall links at a cell count towards loads: of two levels, the one that computes it.
  bool countsWallsAt(const CellAddress& address) const;
  /// Of the leaves of all ranks. Collective.
  std::int64_t fluidCells(const Forest& level, std::span<const std::int64_t> solidCellsBySlot) const;

 private:
  bool isFinest_ = true;
  Buffer<std::uint32_t> marks_;
  std::vector<bool> splits_;
  std::vector<Boxes> exceptions_;  ///< By slot, in its own indices: what counts in a split block, and not in a leaf.
};

}  // namespace coppice::lbm::detail
