#pragma once

#include <algorithm>

#include "coppice/lbm/physics/moments.hpp"

namespace coppice::lbm::detail {

inline constexpr double karmanConstant = 0.41;

/// A smooth wall's shear stress over that of a linear profile, against the eighth root of the Reynolds number u y / ν.
struct WallLawTable {
  static constexpr int entries = 1024;
  static constexpr int entriesPerUnit = 64;
};

/// A law of the wall at one height.
template <class T>
struct WallFriction {
  const T* law = nullptr;  ///< A `WallLawTable`.
  T height = 0;
  T rough = 0;  ///< u_τ / u of a fully rough wall, or 0.

  /// Over the density.
  COPPICE_KERNEL T stressAt(T speed, T viscosity) const {
    // Roots and a table round alike on every device, and a logarithm does not.
    const T root = sqrt(sqrt(sqrt(speed * height / viscosity))) * T(WallLawTable::entriesPerUnit);
    const T place = root < T(WallLawTable::entries - 2) ? root : T(WallLawTable::entries - 2);
    const int entry = static_cast<int>(place);
    const T gain = law[entry] + (place - static_cast<T>(entry)) * (law[entry + 1] - law[entry]);
    return std::max(gain * viscosity / height, rough * rough * speed) * speed;
  }
};

/// `WallFriction::rough` for the roughness length z₀, from u = (u_τ / κ) ln(1 + y / z₀).
inline double roughFrictionAt(double height, double roughness) {
  return roughness > 0 ? karmanConstant / std::log1p(height / roughness) : 0;
}

}  // namespace coppice::lbm::detail
