#pragma once

#include <cstdint>

#include "coppice/field/field_view.hpp"
#include "coppice/lbm/cells/cell_address.hpp"

namespace coppice::lbm::detail {

/// A cell's share of a source that varies in time.
struct SourceCell {
  CellAddress cell;
  double share;
  std::int64_t place;
};

template <class T>
struct StartSources {
  ForestView<T> sum;
  ForestView<const T> steady;
  ForestView<const float> given;
  bool hasSteady, hasGiven;
  T timeStep;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    sum(cell) = (hasSteady ? steady(cell) : 0) + (hasGiven ? timeStep * static_cast<T>(given(cell)) : 0);
  }
};

template <class T>
struct AddSource {
  ForestView<T> sum;
  const SourceCell* cells;
  const double* rates;

  COPPICE_KERNEL void operator()(std::int64_t item) const {
    const SourceCell at = cells[item];
    sum(at.cell.slot, at.cell.cell.x, at.cell.cell.y, at.cell.cell.z) += static_cast<T>(at.share * rates[at.place]);
  }
};

}  // namespace coppice::lbm::detail
