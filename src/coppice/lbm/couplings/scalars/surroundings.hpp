#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "coppice/field/detail/block_table.hpp"
#include "coppice/lbm/cells/solid_labels.hpp"
#include "coppice/lbm/coupling.hpp"
#include "coppice/lbm/walls/links.hpp"

namespace coppice::lbm::detail {

/// A cell of the domain.
struct LevelCell {
  int level = 0;
  Cell cell;

  /// Orders cells in a way that no decomposition shows in.
  auto key() const { return std::tuple(level, cell.z, cell.y, cell.x); }
};

/// The forest must hold the cell.
int rankOf(const Forest& forest, const LevelCell& cell);
/// In the fields of its level. Nothing if another rank holds it.
std::optional<CellAddress> localAddressOf(const Forest& forest, const LevelCell& cell);

/// The leaves beyond the sides of a block's cells.
class Surroundings {
 public:
  enum class Beyond : std::uint8_t { sameLevel, coarser, finer, nothing };

  struct Neighbour {
    LevelCell at;
    int body;         ///< Negative for fluid.
    double area;      ///< That it shares with the cell, as a part of the side.
    double distance;  ///< Between the centres along the axis, in cells of the block.
  };

  Surroundings(const FlowLevels& flow, const BlockId& block);

  /// `cell` is a global index, as are all here.
  Beyond beyond(const Cell& cell, int side) const {
    const int axis = side / 2;
    return cell[axis] == (side % 2 == 0 ? cells_.min : cells_.max)[axis] ? beyond_[side] : Beyond::sameLevel;
  }
  /// Where another level lies beyond the side: one coarser cell, or two or four finer ones.
  std::vector<Neighbour> onOtherLevel(const Cell& cell, int side) const;

 private:
  CellInterval across(const CellInterval& cells, int side) const;
  int levelBeyond(int side) const { return level_ + (beyond_[side] == Beyond::finer ? 1 : -1); }

  const FlowLevels* flow_;
  int level_;
  CellInterval cells_;
  std::array<Beyond, 6> beyond_{};
  std::array<std::optional<SolidLabels>, 6> labels_;
};

}  // namespace coppice::lbm::detail
