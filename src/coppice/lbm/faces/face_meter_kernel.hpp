#pragma once

#include <array>
#include <cstdint>

#include "coppice/lbm/moments/flow_view.hpp"

namespace coppice::lbm::detail {

/// A cell before an open face.
struct MeteredCell {
  CellAddress address;
  std::int8_t face = 0;
  bool setsPressure = false;
};

/// A cell's flow towards its face, and 1 if that sets the pressure. `Access` is as in level_access.hpp.
template <class T, class Access>
struct FaceFlowTerms {
  static constexpr int count = 2;

  Access access;
  const MeteredCell* cells;

  COPPICE_KERNEL std::array<double, count> operator()(std::int64_t i) const {
    const MeteredCell cell = cells[i];
    Moments<T> s{};
    if (access.cover.isSplit(cell.address.slot) || !access.load(cell.address, s)) return {};
    const T along = access.collision.velocityOf(fluidOf(s))[cell.face / 2];
    return {static_cast<double>(cell.face % 2 == 0 ? -along : along), cell.setsPressure ? 1.0 : 0.0};
  }
};

}  // namespace coppice::lbm::detail
