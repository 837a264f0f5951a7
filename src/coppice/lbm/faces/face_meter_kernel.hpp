#pragma once

#include <array>
#include <cstdint>
#include "coppice/lbm/cells/collision.hpp"

namespace coppice::lbm::detail {

/// A cell before an open face.
struct MeteredCell {
  CellAddress address;
  std::int8_t face = 0;
  bool setsPressure = false;
};

/// A cell's flow towards its face, and 1 if that sets the pressure. `Access` is as in engine/cell_kernels.hpp.
template <class T, class Access>
struct FaceFlowTerms {
  static constexpr int count = 2;

  Access access;
  const MeteredCell* cells;

  COPPICE_KERNEL std::array<double, count> operator()(std::int64_t i) const {
    const MeteredCell cell = cells[i];
    const auto place = access.find(cell.address);
    if (access.cover.isSplit(cell.address.slot) || !place.isFluid) return {};
    const T along = access.collision.velocityOf(cell.address, fluidOf(access.load(place)))[cell.face / 2];
    return {static_cast<double>(cell.face % 2 == 0 ? -along : along), cell.setsPressure ? 1.0 : 0.0};
  }
};

}  // namespace coppice::lbm::detail
