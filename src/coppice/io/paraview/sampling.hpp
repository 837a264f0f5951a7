#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "coppice/field/cell_data.hpp"
#include "coppice/forest/forest.hpp"
#include "coppice/io/cell_selection.hpp"

namespace coppice::detail {

/// The cells of a level that `CellSelection::box` means, or those nearest to a box beyond the domain. `grid` is that of
/// level 0.
CellInterval cellsWithin(const Grid& grid, int level, const BoundingBox& box);

/// The selected cells of one level. They are its *samples*, and are numbered from 0 along each axis.
class Sampling {
 public:
  Sampling(const Grid& grid, int level, const CellSelection& selection);

  /// The samples among some cells.
  CellInterval samplesIn(const CellInterval& cells) const;
  /// A cell about each sample's centre, as wide as the stride. It has the spacing of level 0, as `writeVti` wants it.
  const Grid& grid() const { return grid_; }
  /// As `readBox`, for samples. It reads only the layers of cells that hold any.
  std::vector<std::byte> read(const Forest& forest, const CellData& field, const CellInterval& samples) const;

 private:
  Cell cellOf(const Cell& sample) const { return window_.min + sample * stride_; }

  int level_;
  std::int64_t stride_;
  CellInterval window_;
  Grid grid_;
};

}  // namespace coppice::detail
