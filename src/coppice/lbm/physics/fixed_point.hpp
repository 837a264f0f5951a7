#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "coppice/core/vector3.hpp"
#include "coppice/device/kernel.hpp"

// 16-bit storage counts in quanta, as the range of each stored number is known. Rounding to the nearest would lose all
// changes below half a quantum, and with them much of the viscosity and any small force. So it is dithered, which makes
// it right on average.
namespace coppice::lbm::detail {

/// The noise that is added before rounding. It depends on the step and the global cell alone.
class Dither {
 public:
  /// What a cell's key gains along x, y and z.
  static constexpr std::uint32_t alongX = 0x9e3779b1, alongY = 0x85ebca77, alongZ = 0xc2b2ae3d;

  Dither() = default;
  explicit Dither(std::int64_t step) : seed_(mixed(mixed(static_cast<std::uint32_t>(step) + alongX))) {}

  template <class Index>
  COPPICE_KERNEL std::uint32_t keyOf(const Vector3<Index>& cell) const {
    const Vector3<std::uint32_t> c = cell.template as<std::uint32_t>();
    return seed_ + c.x * alongX + c.y * alongY + c.z * alongZ;
  }

  /// Uniform from -1/2 to 1/2. All numbers of a cell may share it, as each is still right on average.
  COPPICE_KERNEL static float of(std::uint32_t key) {
    return std::bit_cast<float>(mixed(key) >> 9 | 0x3f800000U) - 1.5F;
  }
  template <class Index>
  COPPICE_KERNEL float at(const Vector3<Index>& cell) const {
    return of(keyOf(cell));
  }

 private:
  COPPICE_KERNEL static std::uint32_t mixed(std::uint32_t bits) {
    bits = (bits ^ bits >> 16) * 0x7feb352dU;
    return (bits ^ bits >> 15) * 0x846ca68bU;
  }

  std::uint32_t seed_ = 0;
};

/// Floats from 2^23 to 2^24 are the whole numbers, so one addition rounds a count, and leaves it in the low bits.
/// That is several times quicker than a GPU's conversions.
inline constexpr float roundingBase = 0x1.8p23F;
inline constexpr std::uint32_t roundingBaseBits = 0x4b400000;

/// A count plus 2^15 in the low half. The high half is that of `roundingBaseBits` only if the count fits 16 bits.
COPPICE_KERNEL std::uint32_t roundedCount(float value, float perQuantum, float dither) {
  return std::bit_cast<std::uint32_t>(std::fma(value, perQuantum, dither) + (roundingBase + 0x1p15F));
}

/// For a result of `roundedCount`, bits whose high half is zero only if the count fits. Several may be joined by `|`.
COPPICE_KERNEL std::uint32_t excessOf(std::uint32_t rounded) { return rounded ^ roundingBaseBits; }

COPPICE_KERNEL bool countFits(std::uint32_t rounded) { return excessOf(rounded) >> 16 == 0; }

/// Exact, for a quantum that is a power of two.
COPPICE_KERNEL float valueOfCount(std::int32_t count, float quantum) {
  return std::fma(std::bit_cast<float>(roundingBaseBits + count), quantum, -roundingBase * quantum);
}

/// What is stored for a number that does not fit. It reads as NaN, so that saturation is found as divergence is.
inline constexpr std::int32_t saturatedCount = -0x8000;

}  // namespace coppice::lbm::detail
