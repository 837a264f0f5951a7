#include "coppice/io/paraview/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "coppice/core/detail/cell_holding.hpp"
#include "coppice/field/detail/chunks.hpp"
#include "coppice/field/detail/pieces.hpp"
#include "coppice/forest/refinement.hpp"

namespace coppice::detail {

CellInterval cellsWithin(const Grid& grid, int level, const BoundingBox& box) {
  const Grid own = gridOfLevel(grid, level);
  // A box that ends on a cell's side must not spill over it. The same length on all levels, so that they agree.
  const Point roundOff = Point{1, 1, 1} * (1e-7 * grid.spacing);
  const Cell first = nearestCell(own, box.min + roundOff);
  return {first, componentMax(nearestCell(own, box.max - roundOff), first)};
}

Sampling::Sampling(const Grid& grid, int level, const CellSelection& selection)
    : level_(level),
      stride_(selection.stride),
      window_(selection.box ? cellsWithin(grid, level, *selection.box) : gridOfLevel(grid, level).interval()) {
  const auto stride = static_cast<double>(stride_);
  const double spacing = std::ldexp(grid.spacing, -level);
  const Point spacings{spacing, spacing, grid.cells.z == 1 ? grid.spacing : spacing};
  grid_ = {samplesIn(window_).size(), stride * grid.spacing, grid.origin};
  for (int axis = 0; axis < 3; ++axis) {
    grid_.origin[axis] += (static_cast<double>(window_.min[axis]) - (stride - 1) / 2) * spacings[axis];
  }
}

CellInterval Sampling::samplesIn(const CellInterval& cells) const {
  const CellInterval part = cells.intersection(window_).shifted(-window_.min);
  if (part.empty()) return {};
  return {(part.min + Cell{1, 1, 1} * (stride_ - 1)) / stride_, part.max / stride_};
}

std::vector<std::byte> Sampling::read(const Forest& forest, const CellData& field, const CellInterval& samples) const {
  if (stride_ == 1) return readBox(forest, field, samples.shifted(window_.min), level_);
  const std::size_t cellBytes = field.cellBytes();
  std::vector<std::byte> values(samples.cellCount() * cellBytes);
  // Each read from a GPU has a fixed cost, so the rows of a layer come at once, unless a layer is all there is.
  const Cell size = samples.size();
  const std::int64_t layer = size.z > 1 ? size.x * size.y : size.x;
  const std::int64_t most = std::clamp<std::int64_t>((1 << 20) / stride_ / (size.z > 1 ? stride_ : 1), 1, layer);
  for (const CellInterval& part : chunksOf(samples, most)) {
    const CellInterval cells{cellOf(part.min), cellOf(part.max)};
    const std::vector<std::byte> all = readBox(forest, field, cells, level_);
    part.forEach([&](const Cell& sample) {
      std::memcpy(&values[samples.indexOf(sample) * cellBytes], &all[cells.indexOf(cellOf(sample)) * cellBytes],
                  cellBytes);
    });
  }
  return values;
}

}  // namespace coppice::detail
