#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include "coppice/lbm/faces/face_rule.hpp"

// An opening's front is a wall that moves along its normal with the profile of a developed flow. Where it sets the
// pressure, each cell before it departs from that profile by as much as holds the cell's own pressure. All is in
// lattice units, and speeds count into the fluid.
namespace coppice::lbm::detail {

/// A cell with links through one opening's front.
struct FrontCell {
  int linked = 0;  ///< Its index among the linked cells.
  int opening = 0;
  int firstLink = 0;
  int linkCount = 0;
  float height = 0;  ///< Above the front.
  float area = 0;    ///< The flow that its links carry at a unit of speed.
  float weight = 0;  ///< In the opening's mean pressure: its share of a steady flow.
};

template <class T>
struct FrontLink {
  int link = 0;                       ///< In `WallView::links`.
  Vector3<T> area;                    ///< Its product with a velocity is the flow through the link.
  std::array<T, ductModes> speeds{};  ///< For each mode, at an amplitude of 1.
};

/// An `OpeningDrive`, as the kernel knows it.
template <class T>
struct FrontDrive {
  std::array<T, ductModes> amplitudes{};
  Vector3<T> normal;
  T meanSpeed = 0;
  T excessDensity = 0;
  T densityGradient = 0;
  bool setsPressure = false;
};

/// Of a cell before an opening that sets the pressure.
template <class T>
struct FrontState {
  static constexpr int count = 5;

  T speed = 0;
  T integral = static_cast<T>(unstartedMean);  ///< The part of the speed that stays when the pressure is met.
  Vector3<T> across;                           ///< The front's velocity in its own plane.

  constexpr T& operator[](int k) { return k == 0 ? speed : (k == 1 ? integral : across[k - 2]); }
};

/// `Cells` is as in wall_observers.hpp.
template <class T, class Cells>
struct DriveFronts {
  Cells cells;
  const FrontCell* fronts;
  const FrontLink<T>* links;
  const FrontDrive<T>* drives;
  FrontState<T>* states;
  Vector3<T>* velocities;  ///< By link.
  bool advances;           ///< Otherwise it only sets the velocities that the states imply.

  COPPICE_KERNEL void operator()(std::int64_t i) const {
    const FrontCell front = fronts[i];
    const FrontDrive<T>& drive = drives[front.opening];
    const FrontLink<T>* const own = links + front.firstLink;
    Vector3<T> departure;
    if (drive.setsPressure) {
      T developed = 0;
      for (int k = 0; k < front.linkCount; ++k) developed += dot(own[k].area, drive.normal) * speedOf(own[k], drive);
      developed /= front.area;
      if (advances) holdPressure(states[i], cells(front.linked), drive, front, developed);
      departure = drive.normal * (states[i].speed - developed) + states[i].across;
    }
    for (int k = 0; k < front.linkCount; ++k)
      velocities[own[k].link] = drive.normal * speedOf(own[k], drive) + departure;
  }

  COPPICE_KERNEL static T speedOf(const FrontLink<T>& link, const FrontDrive<T>& drive) {
    T speed = 0;
    for (int mode = 0; mode < ductModes; ++mode) speed += drive.amplitudes[mode] * link.speeds[mode];
    return speed;
  }

  /// A proportional and integral control of the cell's density. It settles at the given pressure, so that no error of
  /// the lattice's is magnified by its speed of sound.
  ///
  /// A pressure alone leaves the profile of an inflow open, and any jet would last. So a departure δ from the developed
  /// flow meets the pressure −κ ρ U δ, where U is twice the mean speed. The departures add up to zero, and leave the
  /// mean.
  template <class Linked>
  COPPICE_KERNEL static void holdPressure(FrontState<T>& state, const Linked& cell, const FrontDrive<T>& drive,
                                          const FrontCell& front, T developed) {
    constexpr T proportionalGain = 0.4;
    constexpr T integralGain = 0.3;  // Its lag is the inertia of about a cell of fluid.
    constexpr T firm = 2;            // κ where fluid enters
    constexpr T soft = 0.125;        // and where it leaves
    const T entering = dot(cell.velocity, drive.normal);
    if (!isPlausible(state.integral)) state.integral = entering;
    const bool isInlet = drive.meanSpeed > 0;
    const T scale = 2 * std::fabs(drive.meanSpeed);
    // A cell that the front only grazes has no hold on its own pressure, and keeps to the developed flow.
    const T grazing = std::max(T(0.7) / front.area - 1, T(0));
    const T resistance =
        3 * (scale * (isInlet ? firm : soft) + firm * grazing * std::max(scale, std::fabs(state.integral)));
    // What flows back into an outlet pays its dynamic pressure, and so brings no energy in.
    const T backflow = isInlet ? 0 : std::max(state.integral - std::max(developed, T(0)), T(0));
    const T wanted = drive.excessDensity - front.height * drive.densityGradient -
                     resistance * (state.integral - developed) - T(1.5) * backflow * state.integral;
    const T lack = (wanted - cell.excessDensity) / (1 + (proportionalGain + integralGain) * resistance);
    state.integral += integralGain * lack;
    state.speed = state.integral + proportionalGain * lack;
    // Fluid leaves in its own direction, and enters along the normal.
    const Vector3<T> across = state.integral < 0 ? cell.velocity - drive.normal * entering : Vector3<T>();
    state.across += (across - state.across) * T(0.125);
  }
};

/// A front cell's flow, and its part of the mean excess density.
template <class T, class Cells>
struct FrontTerms {
  static constexpr int count = 2;

  Cells cells;
  const FrontCell* fronts;
  const FrontLink<T>* links;
  const Vector3<T>* velocities;

  COPPICE_KERNEL std::array<double, count> operator()(std::int64_t i) const {
    const FrontCell front = fronts[i];
    double flow = 0;
    for (int k = front.firstLink; k < front.firstLink + front.linkCount; ++k)
      flow += dot(links[k].area, velocities[links[k].link]);
    return {flow, static_cast<double>(front.weight) * cells(front.linked).excessDensity};
  }
};

}  // namespace coppice::lbm::detail
