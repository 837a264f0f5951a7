#pragma once

#include "coppice/lbm/physics/moments.hpp"

namespace coppice::lbm::detail {

/// What one cell has beyond the level's parameters. The fluid gains the acceleration a − (K + C |u|) u, where K and C
/// have a value for each axis.
template <class N>
struct CellInputs {
  N viscosity = N(0);
  Vector3<N> acceleration{N(0), N(0), N(0)};
  Vector3<N> drag{N(0), N(0), N(0)};          ///< K
  Vector3<N> inertialDrag{N(0), N(0), N(0)};  ///< C
  // Without these, the terms are skipped. Zeros give the same bits.
  bool hasDrag = false;
  bool hasInertialDrag = false;

  /// All of the acceleration in a step that starts from `velocity`, with `uniform` beside these inputs. The drag is
  /// that of the velocity in the middle of the step (Guo and Zhao 2002), so it is stable however strong.
  COPPICE_KERNEL Vector3<N> accelerationFrom(const Vector3<N>& velocity, const Vector3<N>& uniform) const {
    const Vector3<N> driving = uniform + acceleration;
    if (!hasDrag) return driving;
    const Vector3<N> undragged = velocity + driving * N(0.5);
    const Vector3<N> rates = hasInertialDrag ? drag + inertialDrag * middleSpeed(undragged) : drag;
    const auto along = [](N gain, N rate, N free) {
      return fma(-rate, free * reciprocalOfNormal(fma(N(0.5), rate, N(1))), gain);
    };
    return {along(driving.x, rates.x, undragged.x), along(driving.y, rates.y, undragged.y),
            along(driving.z, rates.z, undragged.z)};
  }

  /// The same, for a step with the velocity `middle` in its middle.
  COPPICE_KERNEL Vector3<N> accelerationAt(const Vector3<N>& middle, const Vector3<N>& uniform) const {
    const Vector3<N> rates = drag + inertialDrag * speedOf(middle);
    const Vector3<N> driving = uniform + acceleration;
    return {fma(-rates.x, middle.x, driving.x), fma(-rates.y, middle.y, driving.y), fma(-rates.z, middle.z, driving.z)};
  }

 private:
  COPPICE_KERNEL static N speedOf(const Vector3<N>& u) { return rootOfNormal(dot(u, u) + N(1e-30)); }

  /// The root of (1 + (K + C |u|) / 2) |u| = |undragged|. It is exact for an isotropic drag, and for a flow along an
  /// axis.
  COPPICE_KERNEL N middleSpeed(const Vector3<N>& undragged) const {
    const N twice = N(2) * speedOf(undragged);
    const auto along = [&](N linear, N quadratic, N free) {
      const N kept = fma(N(0.5), linear, N(1));
      return (free + free) * reciprocalOfNormal(kept + rootOfNormal(fma(quadratic, twice, kept * kept)));
    };
    return speedOf({along(drag.x, inertialDrag.x, undragged.x), along(drag.y, inertialDrag.y, undragged.y),
                    along(drag.z, inertialDrag.z, undragged.z)});
  }
};

}  // namespace coppice::lbm::detail
