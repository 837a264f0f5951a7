#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "coppice/lbm/physics/moments.hpp"

namespace coppice::lbm::detail {

/// A rheology as the collision needs it. The stored stress Π gives q = √(Π:Π / 2) / ρ = σ(γ) + γ / 6, and the shear
/// rate γ that solves this gives the relaxation rate ω = γ / (3 q). Under the yield stress that is 0, with no
/// regularising (Geier, Kutscher and Krafczyk 2021).
///
/// The table holds ω against q less the yield stress, at 32 points an octave. It serves any model at one cost, and
/// rounds alike on every device, which a power does not.
template <class T>
struct RateTable {
  struct alignas(2 * sizeof(T)) Entry {
    T rate;
    T slope;
  };

  static constexpr int droppedBits = 18;  ///< Of a float, whose other bits give the entry.
  static constexpr std::uint32_t first = std::bit_cast<std::uint32_t>(0x1p-40F) >> droppedBits;
  static constexpr std::uint32_t last = std::bit_cast<std::uint32_t>(1.0F) >> droppedBits;
  static constexpr double leastRate = 1e-9;  ///< It stands for 0, so that the relaxation time is finite.

  const Entry* entries = nullptr;  ///< Null for a Newtonian fluid.
  T yieldStress = 0;

  COPPICE_KERNEL static float pointOf(std::uint32_t entry) { return std::bit_cast<float>(entry << droppedBits); }

  template <class N>
  COPPICE_KERNEL N rateAt(N stress) const {
    if constexpr (std::is_same_v<N, T>) {
      T excess = stress - yieldStress;
      excess = excess > T(0x1p-40) ? excess : T(0x1p-40);
      excess = excess < T(1) ? excess : T(1);
      const std::uint32_t place = std::bit_cast<std::uint32_t>(static_cast<float>(excess)) >> droppedBits;
      const Entry entry = entries[place - first];
      return fma(excess - static_cast<T>(pointOf(place)), entry.slope, entry.rate);
    } else {
      std::array<T, N::lanes> rates;
      stress.store(rates.data());
      for (int lane = 0; lane < N::lanes; ++lane) rates[lane] = rateAt(rates[lane]);
      return N::load(rates.data());
    }
  }
};

}  // namespace coppice::lbm::detail
