#pragma once

#include <cstdint>
#include <limits>

#include "coppice/device/kernel.hpp"

namespace coppice::detail {

/// A stencil's read of what its field does not have. It packs into one word, so that threads can agree on the lowest.
struct StrayRead {
  static constexpr std::uint64_t none = std::numeric_limits<std::uint64_t>::max();
  static constexpr int bits = 12;
  static constexpr int half = 1 << (bits - 1);

  int input;  ///< Among the fields that the sweep reads.
  int dx, dy, dz, component;

  COPPICE_KERNEL std::uint64_t packed() const {
    return part(input) << 4 * bits | part(dx) << 3 * bits | part(dy) << 2 * bits | part(dz) << bits | part(component);
  }

  static StrayRead unpacked(std::uint64_t word) {
    const auto at = [&](int place) { return static_cast<int>((word >> place * bits) % (1U << bits)) - half; };
    return {at(4), at(3), at(2), at(1), at(0)};
  }

 private:
  COPPICE_KERNEL static std::uint64_t part(int value) {
    if (value < -half) return 0;
    return static_cast<std::uint64_t>(value < half ? value + half : 2 * half - 1);
  }
};

}  // namespace coppice::detail
