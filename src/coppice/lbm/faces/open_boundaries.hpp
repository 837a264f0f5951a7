#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "coppice/field/state_registry.hpp"
#include "coppice/lbm/faces/boundary_meter.hpp"
#include "coppice/lbm/faces/developed_flow.hpp"
#include "coppice/lbm/faces/reduced_pressure.hpp"
#include "coppice/lbm/physics/units.hpp"

namespace coppice::lbm::detail {

/// What an opening does in the coming step, in the lattice units of the finest level.
struct OpeningDrive {
  DevelopedFlow::Amplitudes amplitudes{};  ///< Of a uniform profile, the first is the flow.
  double meanSpeed = 0;                    ///< Into the fluid.
  double excessDensity = 0;                ///< Of one that sets the pressure.
  double densityGradient = 0;              ///< Its drop over a cell, along the normal.

  bool operator==(const OpeningDrive&) const = default;
};

/// What lies beyond a flow's openings and pressure faces, for all its levels: the ducts that continue the openings,
/// their Windkessels, and the level of the datum. It is the same on every rank.
///
/// The level is free, and is chosen so that sound leaves: a net flow Q out of the domain, which only compression can
/// cause, meets the pressure ρ c Q / A on the lattice. The pressures that are reported are still just those given.
class OpenBoundaries {
 public:
  explicit OpenBoundaries(const ReducedProblem& reduced);

  /// Before each step. Every few steps it measures the flows, and is then collective.
  void prepareStep(BoundaryMeter& meter);
  void registerState(StateRegistry& registry, const BoundaryMeter& meter);

  /// Whether a face or an opening holds the mean density.
  bool holdsPressure() const { return holdsPressure_; }
  bool hasDatum() const { return floats_ || datum_.level != 0 || datum_.gradient != Point{}; }
  /// After the last step.
  Datum datum() const;
  std::vector<OpeningState> withDatum(std::vector<OpeningState> openings) const;
  /// Adds its level to the bodies with open ends. The others have it already.
  std::vector<BodyLoad> withDatum(std::vector<BodyLoad> loads) const;
  /// What the level has risen by since the start. The faces take it off their pressures.
  double levelRiseAt(double time) const;
  /// The volume that the openings with a given flow let in, before the ramp.
  double inflowAt(double time) const;
  bool inflowVaries() const;

  /// Null for a uniform profile.
  const DevelopedFlow* ductOf(std::size_t opening) const;
  std::vector<OpeningDrive> drives() const;

 private:
  struct Outside {
    std::optional<DevelopedFlow> duct;
    DevelopedFlow::Amplitudes amplitudes{};
    double flow = 0;  ///< Into the fluid, before the ramp and in lattice units.
    // Of a Windkessel: the pressure in its compliance, and that which the lattice has been given.
    double storedPressure = 0;
    double latticePressure = 0;
  };

  void prescribeFlows(double time);
  void measure(BoundaryMeter& meter);
  void chargeWindkessels(const std::vector<OpeningState>& measured, double fixedArea, double gain);
  double soundImpedance() const;

  FlowProblem problem_;
  Datum datum_;
  bool floats_;
  bool holdsPressure_;
  std::vector<PressureHolder> holders_;
  Units finest_;
  double flowUnit_;
  std::int64_t period_;  ///< The steps between two measurements, or 0 if nothing needs any.
  std::vector<Outside> openings_;
  std::int64_t steps_ = 0;
  double lift_ = 0;       ///< The part of the level's rise that does not follow the given pressures.
  double absorbing_ = 0;  ///< The mean pressure of the boundaries on the lattice.
};

}  // namespace coppice::lbm::detail
