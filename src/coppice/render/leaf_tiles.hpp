#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "coppice/field/cell_data.hpp"
#include "coppice/forest/forest.hpp"

namespace coppice::detail {

/// A box of one rank's leaf cells of one level, with a rim of the cells around it, whoever holds those.
struct LeafTile {
  /// What lies at the place of a cell.
  enum class Leaf : std::uint8_t { none, same, coarser, finer };

  static constexpr std::int64_t rim = 2;

  int level = 0;
  CellInterval own;
  std::vector<Leaf> leaves;  ///< For each of `cells()`. Beyond the window there is none.

  CellInterval cells() const { return own.grown(rim); }
};

/// Takes the leaves in a window of a 3-D forest through host memory, a few million cells at a time.
class LeafTiles {
 public:
  /// `window` is in cells of level 0.
  LeafTiles(Forest forest, const CellInterval& window);

  /// Calls `visit` with some of this rank's tiles until it has had all, and as often on every rank. Collective.
  void forEachBatch(const std::function<void(std::vector<LeafTile>)>& visit) const;
  /// For each tile, the `shownValue` of each of its `cells()`. That of a coarser leaf fills all the cells that it
  /// covers, and those with a finer leaf or none hold 0. Collective.
  std::vector<std::vector<float>> read(const std::vector<LeafTile>& tiles, const CellData& field) const;

 private:
  /// Cells of a tile whose values come from one block.
  struct Part {
    CellInterval cells;
    LeafTile::Leaf leaf;
    BlockId block;
  };

  std::vector<Part> partsOf(const LeafTile& tile) const;

  Forest forest_;
  std::vector<CellInterval> windows_;  ///< On each level.
};

}  // namespace coppice::detail
