#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "coppice/core/vector3.hpp"

namespace coppice::lbm {

/// Integrals over the fluid.
struct FlowTotals {
  double mass = 0;
  double kineticEnergy = 0;    ///< Of ρu²/2.
  double dissipation = 0;      ///< Of 2ρνS:S, with the turbulence model's viscosity: a power.
  Point meanVelocity;          ///< Over the whole domain, with solids as zero.
  double unyieldedVolume = 0;  ///< Of the fluid that is under less than its yield stress.
};

/// Over the fluid. The pressures are those that change the density on the lattice.
struct FlowExtremes {
  double maxSpeed = 0;
  double minPressure = 0;
  double maxPressure = 0;
};

/// What the fluid does to a body. The torque is about the body's `torqueCenter`.
struct BodyLoad {
  Point force;
  Point torque;
};

enum class LoadsOf : std::uint8_t { bodies, parts };

struct OpeningState {
  double flow = 0;            ///< The volume that enters the fluid in unit time.
  double pressure = 0;        ///< The mean over its plane.
  double storedPressure = 0;  ///< In the compliance of its Windkessel.
};

/// What the fluid does at a point of a body's surface.
struct SurfaceSample {
  /// Over the calls of `Flow::addToSurfaceMeans`. Before the first, the present values and no force.
  struct Means {
    double pressure = 0;
    Point shearStress;
    double shearMagnitude = 0;
    Point force;  ///< The share of its cell in the loads.
  };

  Point position;
  Point normal;  ///< Into the fluid.
  double pressure = 0;
  Point shearStress;
  int body = 0;
  double spacing = 0;  ///< Of its cell.
  Means means;
};

/// What enters by conduction in unit time, as temperature times volume; or the same for another scalar. What a
/// conducting body gives to the fluid counts for it, and what it takes from a face or another body counts for that.
struct HeatFlows {
  std::array<double, 6> faces{};
  std::vector<double> bodies;
  double meanTemperature = 0;  ///< Over the fluid.
  double total = 0;            ///< The integral over the fluid, weighted with its density over the problem's.
  /// Of each body that conducts, by volume. Zero for the others.
  std::vector<double> bodyTemperatures;
};

/// The first state that held a NaN or a value far beyond any flow's, and its first such cell.
struct Divergence {
  std::int64_t step = 0;  ///< Both are counted on level 0.
  Cell cell;
};

/// What can be read by cell. All are zero in solids, except the temperature of those that conduct, and `solid`, a
/// byte that is 1 there and 0 elsewhere.
enum class Quantity : std::uint8_t {
  velocity,
  pressure,
  vorticity,
  qCriterion,
  solid,
  temperature,
  averageVelocity,
  averagePressure,
  viscosity,  ///< Kinematic, with all models. In an unyielded cell, that of a relaxation time of 10⁶ steps.
  shearRate,  ///< √(2 S:S)
  // Of the deviations from the time averages, for a problem that `keepsFluctuations`.
  rmsVelocity,
  rmsPressure,
  reynoldsStress  ///< The means of u′u′, v′v′, w′w′, u′v′, v′w′ and u′w′.
};

}  // namespace coppice::lbm
