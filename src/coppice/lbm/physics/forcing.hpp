#pragma once

#include "coppice/lbm/physics/moments.hpp"

namespace coppice::lbm::detail {

/// What one cell has beyond the level's parameters. The fluid gains the acceleration a − (K + C |u|) u, where K and C
/// have a value for each axis.
template <class N>
struct CellInputs {
  N viscosity = N(0);
  N mixing = N(0);  ///< Of a wall model: see `ViscosityModel`.
  Vector3<N> acceleration{N(0), N(0), N(0)};
  Vector3<N> drag{N(0), N(0), N(0)};          ///< K
  Vector3<N> inertialDrag{N(0), N(0), N(0)};  ///< C
  // Without these, the terms are skipped. Zeros give the same bits.
  bool hasMixing = false;
  bool hasDrag = false;
  bool hasInertialDrag = false;
  bool isIsotropic = false;  ///< It takes a shorter way, and so must be the same in all cells that have a drag.

  /// All of the acceleration in a step that starts from `velocity`, with `uniform` beside these inputs. The drag is
  /// that of the velocity in the middle of the step (Guo and Zhao 2002), so it is stable however strong.
  COPPICE_KERNEL Vector3<N> accelerationFrom(const Vector3<N>& velocity, const Vector3<N>& uniform) const {
    const Vector3<N> driving = uniform + acceleration;
    if (!hasDrag) return driving;
    const Vector3<N> undragged = velocity + driving * N(0.5);
    const Vector3<N> loss = lossOf(undragged);
    return {fma(-loss.x, undragged.x, driving.x), fma(-loss.y, undragged.y, driving.y),
            fma(-loss.z, undragged.z, driving.z)};
  }

  /// K + C |u|
  COPPICE_KERNEL Vector3<N> ratesAt(const Vector3<N>& middle) const { return drag + inertialDrag * speedOf(middle); }

  /// All of the acceleration in a step with the velocity `middle` in its middle.
  COPPICE_KERNEL Vector3<N> accelerationAt(const Vector3<N>& middle, const Vector3<N>& uniform) const {
    const Vector3<N> rates = ratesAt(middle);
    const Vector3<N> driving = uniform + acceleration;
    return {fma(-rates.x, middle.x, driving.x), fma(-rates.y, middle.y, driving.y), fma(-rates.z, middle.z, driving.z)};
  }

 private:
  COPPICE_KERNEL static N speedOf(const Vector3<N>& u) { return rootOfNormal(dot(u, u) + N(1e-30)); }

  /// The m that solves (1 + (K + C m |v|) / 2) m = 1: the velocity in the middle of the step, over the undragged one v.
  COPPICE_KERNEL static N shareLeft(N linear, N quadratic, N speed) {
    const N kept = fma(N(0.5), linear, N(1));
    return N(2) * reciprocalOfNormal(kept + rootOfNormal(fma(quadratic, speed + speed, kept * kept)));
  }

  COPPICE_KERNEL static N lossAt(N rate) { return rate * reciprocalOfNormal(fma(N(0.5), rate, N(1))); }

  /// The drag, over the undragged velocity.
  COPPICE_KERNEL Vector3<N> lossOf(const Vector3<N>& undragged) const {
    if (isIsotropic) {
      const N loss = isotropicLoss(undragged);
      return {loss, loss, loss};
    }
    const Vector3<N> rates = hasInertialDrag ? drag + inertialDrag * middleSpeed(undragged) : drag;
    return {lossAt(rates.x), lossAt(rates.y), lossAt(rates.z)};
  }

  COPPICE_KERNEL N isotropicLoss(const Vector3<N>& undragged) const {
    if (!hasInertialDrag) return lossAt(drag.x);
    const N speed = speedOf(undragged);
    const N left = shareLeft(drag.x, inertialDrag.x, speed);
    return left * fma(inertialDrag.x, left * speed, drag.x);
  }

  /// It is exact for a flow along an axis.
  COPPICE_KERNEL N middleSpeed(const Vector3<N>& undragged) const {
    const N speed = speedOf(undragged);
    return speedOf({undragged.x * shareLeft(drag.x, inertialDrag.x, speed),
                    undragged.y * shareLeft(drag.y, inertialDrag.y, speed),
                    undragged.z * shareLeft(drag.z, inertialDrag.z, speed)});
  }
};

}  // namespace coppice::lbm::detail
