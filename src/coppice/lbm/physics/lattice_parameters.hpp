#pragma once

#include <vector>

#include "coppice/lbm/physics/units.hpp"
#include "coppice/lbm/physics/viscosity_model.hpp"

namespace coppice::lbm::detail {

/// A problem's physics in the lattice units of its level.
struct LatticeParameters {
  explicit LatticeParameters(const FlowProblem& problem);

  Units units;
  double viscosity;
  double relaxationTime;
  double outflowRise;  ///< What the relaxation time gains in a sponge, up to its face.
  double smagorinskyConstant;
  Point acceleration;
};

/// The entries of a `RateTable`, and its yield stress.
struct TabulatedRheology {
  TabulatedRheology(const Rheology& rheology, const Units& units);

  double yieldStress;
  std::vector<RateTable<double>::Entry> entries;
};

}  // namespace coppice::lbm::detail
