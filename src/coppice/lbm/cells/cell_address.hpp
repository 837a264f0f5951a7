#pragma once

#include "coppice/core/direction.hpp"
#include "coppice/field/field_view.hpp"
#include "coppice/lbm/physics/framework.hpp"

namespace coppice::lbm::detail {

/// A cell of a block, or of the layer around it.
struct CellAddress {
  int slot = 0;
  Vector3<int> cell;
};

COPPICE_KERNEL CellAddress addressOf(const BlockCell& cell) {
  return {cell.slot, Vector3<int>{cell.x, cell.y, cell.z}};
}

/// A box of one block, listed in the order of `CellData::read`.
struct CellBox {
  int slot;
  Vector3<int> first;
  Vector3<unsigned> size;

  COPPICE_KERNEL CellAddress at(std::int64_t item) const {
    const auto i = static_cast<unsigned>(item);
    return {slot, first + Vector3<unsigned>{i % size.x, i / size.x % size.y, i / size.x / size.y}.as<int>()};
  }
};

}  // namespace coppice::lbm::detail
