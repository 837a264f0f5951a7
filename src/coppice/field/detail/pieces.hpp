#pragma once

#include <cstddef>
#include <vector>

#include "coppice/field/cell_data.hpp"
#include "coppice/forest/forest.hpp"

namespace coppice::detail {

/// This rank's leaves of a level, and the left-out ones on its run of the curve, merged into few boxes of cells.
/// The boxes of all ranks and levels tile the domain.
std::vector<CellInterval> localBoxes(const Forest& forest, int level = 0);

/// A field's values on a part of one of the `localBoxes`, in the order of `CellData::read`.
/// Cells with no value hold `field.absent`.
std::vector<std::byte> readBox(const Forest& forest, const CellData& field, const CellInterval& box, int level = 0);

}  // namespace coppice::detail
