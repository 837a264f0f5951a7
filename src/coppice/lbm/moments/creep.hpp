#pragma once

#include "coppice/lbm/moments/flow_view.hpp"

// A wall that hands a cell its own stress back slips by the stress's gradient, however slowly the stress relaxes. So
// even an unyielded fluid would creep, by one or two steps' worth of the acceleration G that drives it. These terms
// continue the stress through the wall. That alone is unstable in corners, so they may only oppose G, and by no more
// than a plane wall needs.
namespace coppice::lbm::detail {

/// (1 − 3 ω / 4) Π, whose rise towards a wall is what the wall's rule lacks.
template <class T>
COPPICE_RARE_KERNEL SymmetricTensor<T> creepingStressAt(const FlowView<T>& flow, const CellAddress& a) {
  const Fluid<T> fluid = fluidOf(flow.at(a));
  return scaledSum(1 - T(0.75) / flow.collision.at(a, flow.global(a), fluid).relaxationTime, fluid.stress,
                   SymmetricTensor<T>());
}

/// The multiple of `drive` that is `wanted`, from 0 to `most`.
template <class T>
COPPICE_KERNEL T limitedMultiple(T wanted, T drive, T most) {
  const T multiple = drive == 0 ? 0 : wanted / drive;
  return multiple > 0 ? (multiple < most ? multiple : most) : 0;
}

/// What to add to the population that comes back along the link `c`, over its weight:
/// 9 (c·∇)(c Π c) (1 − 3 ω / 4) / 2 − 3 (1 − ω / 2) c·G. The link opposite must not be cut.
template <class T>
COPPICE_RARE_KERNEL T creepAlongLink(const FlowView<T>& flow, const CellAddress& a, const Direction& link,
                                     const SymmetricTensor<T>& stress, T rate, const Vector3<T>& acceleration) {
  const Vector3<T> c = link.as<T>();
  const T drive = dot(c, acceleration + flow.pressureDrive);
  if (drive == 0) return 0;
  const T rise =
      (1 - T(0.75) * rate) * dot(c, stress.times(c)) - dot(c, creepingStressAt(flow, {a.slot, a.cell - link}).times(c));
  return drive * limitedMultiple(T(4.5) * rise - 3 * (1 - rate / 2) * drive, drive, T(6));
}

/// What to add to the velocity of the mirror image beyond a face: 3 (1 − 3 ω / 4) times the shear stress's rise.
template <class T>
COPPICE_RARE_KERNEL Vector3<T> creepAtFace(const FlowView<T>& flow, const CellAddress& a, const Direction& inwards) {
  const Vector3<T> normal = inwards.as<T>();
  Vector3<T> drive = flow.collision.at(a, flow.global(a), fluidOf(flow.at(a))).acceleration + flow.pressureDrive;
  drive -= normal * dot(drive, normal);
  if (drive == Vector3<T>()) return {};
  const Vector3<T> further = creepingStressAt(flow, {a.slot, a.cell + inwards}).times(normal);
  if (further == Vector3<T>()) return {};  // A solid.
  const Vector3<T> rise = creepingStressAt(flow, a).times(normal) - further;
  return drive * (-3 * limitedMultiple(-dot(rise, drive), dot(drive, drive), T(1)));
}

}  // namespace coppice::lbm::detail
