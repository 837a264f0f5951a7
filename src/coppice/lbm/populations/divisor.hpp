#pragma once

#include <bit>
#include <cstdint>

#include "coppice/device/kernel.hpp"

namespace coppice::lbm::detail {

/// Divides any 32-bit number exactly by a multiplication and a shift (Granlund and Montgomery 1994). A GPU has no
/// instruction that divides.
class Divisor {
 public:
  Divisor() = default;
  explicit Divisor(std::uint32_t divisor)
      : shift_(static_cast<std::uint32_t>(std::bit_width(divisor - 1))),
        factor_(static_cast<std::uint32_t>((((std::uint64_t{1} << shift_) - divisor) << 32) / divisor + 1)) {}

  COPPICE_KERNEL friend std::uint32_t operator/(std::uint32_t number, const Divisor& by) {
    return static_cast<std::uint32_t>(((std::uint64_t{number} * by.factor_ >> 32) + number) >> by.shift_);
  }

 private:
  std::uint32_t shift_ = 0;
  std::uint32_t factor_ = 1;
};

}  // namespace coppice::lbm::detail
