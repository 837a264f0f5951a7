#pragma once

#include <cmath>
#include <cstdint>

#include "coppice/core/cell_interval.hpp"
#include "coppice/device/detail/atomic.hpp"
#include "coppice/lbm/cells/cell_address.hpp"
#include "coppice/lbm/cells/cover_view.hpp"

namespace coppice::lbm::detail {

/// No flow has a moment of this size, and a NaN fails the test too.
template <class T>
COPPICE_KERNEL bool isPlausible(T moment) {
  return std::fabs(moment) < T(1);
}

/// A running mean that is not plausible starts anew: at the first step, or after a regridding or a NaN has lost it.
inline constexpr double unstartedMean = 2;
inline constexpr double lostMean = 3;

/// Keeps the first step whose state had an implausible fluid cell, and the lowest such cell.
struct Watch {
  static constexpr std::uint64_t nothing = ~std::uint64_t{0};
  struct Record {
    std::uint64_t step = nothing;
    std::uint64_t cell = nothing;  ///< Its place in the domain, with x running fastest.
  };

  Record* record;
  std::uint64_t step;
  CellInterval domain;
  CoverView cover;

  COPPICE_KERNEL void report(int slot, const Cell& cell) const {
    if (cover.isSplit(slot)) return;
    // Steps run in order, so the recorded step can only be this one or an earlier one.
    if (*static_cast<volatile std::uint64_t*>(&record->step) < step) return;
    atomicLower(record->step, step);
    atomicLower(record->cell, domain.indexOf(cell));
  }
};

}  // namespace coppice::lbm::detail
