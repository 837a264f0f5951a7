#pragma once

#include "coppice/lbm/cells/watch.hpp"
#include "coppice/lbm/physics/moments.hpp"

namespace coppice::lbm::detail {

/// The modes of the flow in the duct beyond an opening.
inline constexpr int ductModes = 8;

/// How a ghost cell follows from the cell that it mirrors. Beyond an edge several faces have a say, and each
/// quantity goes to the first that sets it: resting wall, moving wall, velocity, slip, pressure, outflow.
struct FaceRule {
  static constexpr std::int8_t none = -1;

  Vector3<std::int8_t> outside;   ///< The step from the mirrored cell to the ghost.
  std::uint8_t slipAxes : 4 = 0;  ///< One bit an axis.
  std::uint8_t firmAxes : 4 = 0;  ///< Those whose face sets the normal velocity.
  std::int8_t velocityFace = none;
  std::int8_t densityFace = none;
  std::int8_t frictionFace = none;  ///< A wall with a model: a slip face that takes the law's stress from the fluid.

  /// The face whose velocity counts.
  constexpr std::int8_t movingFace() const { return velocityFace != none ? velocityFace : frictionFace; }
};

struct FaceCell {
  CellAddress ghost;
  FaceRule rule;
  bool solid = false;  ///< It mirrors a solid cell, and stays at rest.
};

/// What a face prescribes, in lattice units and before the ramp.
template <class T>
struct FaceValue {
  Vector3<T> velocity;
  T excessDensity = 0;
  T initialExcessDensity = 0;  ///< Where the ramp starts from.
};

template <class T>
COPPICE_KERNEL T rampedDensity(const FaceValue<T>& value, T ramp) {
  return fma(ramp, value.excessDensity, (1 - ramp) * value.initialExcessDensity);
}

/// A sound wave on its way out has the excess density u / c. Giving the ghost just that, for the velocity's departure
/// from its running mean, sends no wave back, and leaves the mean pressure at 0. It is the relaxed characteristic
/// outlet of Poinsot and Lele (1992).
template <class T>
COPPICE_KERNEL T leavingWaveDensity(T unexpectedSpeed, T excessDensity, T meanRate, T& mean) {
  // A mean that was lost takes the value at which the cell's density does not jump.
  if (!isPlausible(mean))
    mean = unexpectedSpeed - (mean == T(unstartedMean) ? 0 : excessDensity * T(0.5773502691896258));
  mean = fma(meanRate, unexpectedSpeed - mean, mean);
  return (unexpectedSpeed - mean) * T(1.7320508075688772);
}

}  // namespace coppice::lbm::detail
