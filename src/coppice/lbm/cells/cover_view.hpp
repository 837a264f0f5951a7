#pragma once

#include <cstdint>

#include "coppice/core/direction.hpp"
#include "coppice/device/kernel.hpp"

namespace coppice::lbm::detail {

/// What kernels know of the levels around an engine's blocks. The default is that there are none.
struct CoverView {
  static constexpr std::uint32_t splitBit = 1U << 31;

  /// By slot: that bit, and one for each direction in which a coarser level lies.
  const std::uint32_t* marks = nullptr;

  /// Its cells count for nothing, and those deep inside may hold anything.
  COPPICE_KERNEL bool isSplit(int slot) const { return marks != nullptr && (marks[slot] & splitBit) != 0; }
  COPPICE_KERNEL bool endsAt(int slot, const Direction& region) const {
    return marks != nullptr && (marks[slot] >> directionIndex(region) & 1) != 0;
  }
};

}  // namespace coppice::lbm::detail
