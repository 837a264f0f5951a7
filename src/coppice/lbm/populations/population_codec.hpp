#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "coppice/lbm/lattices.hpp"
#include "coppice/lbm/physics/fixed_point.hpp"

// How a cell's populations are stored.
namespace coppice::lbm::detail {

template <class T>
struct PlainPopulations {
  using Number = T;
  using Stored = T;
  using Held = T;
  static constexpr bool rounds = false;

  template <class VelocitySet>
  COPPICE_KERNEL static Populations<VelocitySet, T> decode(const Populations<VelocitySet, T>& stored) {
    return stored;
  }
  template <class VelocitySet>
  COPPICE_KERNEL static Populations<VelocitySet, T> encode(const Populations<VelocitySet, T>& f, float /*dither*/) {
    return f;
  }
};

/// Zero bits are fluid at rest. If any population of a cell does not fit, that at rest is marked as saturated: it alone
/// stays in its cell, so a step has one number to test.
struct FixedPopulations {
  using Number = float;
  using Stored = std::uint16_t;  ///< A count in two's complement.
  using Held = std::uint32_t;    ///< The same in a register.
  static constexpr auto saturated = static_cast<Stored>(saturatedCount);
  static constexpr bool rounds = true;

  /// The range is the largest power of two within four times the weight, and at most 1/4. That holds speeds up to 1/3.
  static constexpr float quantum(double weight) {
    if (weight >= 0x1p-5) return weight >= 0x1p-4 ? 0x1p-17F : 0x1p-18F;
    return weight >= 0x1p-6 ? 0x1p-19F : 0x1p-21F;
  }

  /// A cell has one dither. Opposite populations share its sign, so it cancels in the momentum. The sign alternates
  /// from one weight to the next, so most of it cancels in the density too.
  static constexpr bool negatesDither(const Direction& c) { return dot(c, c) % 2 == 0; }

  COPPICE_KERNEL static float valueOf(Held count, double weight, bool isAtRest) {
    if (isAtRest && count == saturated) return std::numeric_limits<float>::quiet_NaN();
    // This is `valueOfCount` of the count plus 2^15, which one instruction gives.
    const float shifted = std::bit_cast<float>(count ^ (roundingBaseBits | 0x8000U));
    return std::fma(shifted, quantum(weight), -(roundingBase + 0x1p15F) * quantum(weight));
  }
  /// For a result of `roundedCount`.
  COPPICE_KERNEL static Stored storedOf(std::uint32_t rounded) { return static_cast<Stored>(rounded ^ 0x8000U); }

  template <class VelocitySet>
  COPPICE_KERNEL static Populations<VelocitySet, float> decode(const Populations<VelocitySet, Held>& stored) {
    Populations<VelocitySet, float> f;
    COPPICE_UNROLL
    for (int q = 0; q < VelocitySet::count; ++q)
      f[q] = valueOf(stored[q], VelocitySet::weight(q), q == VelocitySet::count / 2);
    return f;
  }

  template <class VelocitySet>
  COPPICE_KERNEL static Populations<VelocitySet, Stored> encode(const Populations<VelocitySet, float>& f,
                                                                float dither) {
    Populations<VelocitySet, Stored> stored;
    std::uint32_t excess = 0;
    COPPICE_UNROLL
    for (int q = 0; q < VelocitySet::count; ++q) {
      const std::uint32_t rounded = roundedCount(f[q], 1 / quantum(VelocitySet::weight(q)),
                                                 negatesDither(VelocitySet::direction(q)) ? -dither : dither);
      excess |= excessOf(rounded);
      stored[q] = storedOf(rounded);
    }
    if (excess > 0xffffU) stored[VelocitySet::count / 2] = saturated;
    return stored;
  }
};

/// Only the bulk step is built for each codec. All other kernels choose as they run.
template <class T, class Visit>
COPPICE_KERNEL auto withPopulationCodec([[maybe_unused]] bool isFixed, const Visit& visit) {
  if constexpr (std::is_same_v<T, float>) {
    if (isFixed) return visit(FixedPopulations());
  }
  return visit(PlainPopulations<T>());
}

}  // namespace coppice::lbm::detail
