#pragma once

#include <algorithm>

#include "coppice/lbm/cells/collision.hpp"
#include "coppice/lbm/physics/lattice_parameters.hpp"
#include "coppice/lbm/physics/population_collision.hpp"

namespace coppice::lbm::detail {

/// Whether cells differ in more than their eddy viscosity.
template <class T>
bool varies(const Collision<T>& collision) {
  return collision.hasRheologyOrInputs() || collision.viscosity.spongeRise != 0;
}

template <class T>
OtherRates<T> otherRatesOf(const FlowProblem& problem, const LatticeParameters& lattice,
                           const Collision<T>& collision) {
  OtherRates<T> rates;
  // Those of d'Humières et al. (2002).
  if (problem.collision == CollisionModel::mrt) rates = {.odd = T(1.2), .bulk = T(1.19), .higher = T(1.4)};
  const double oddTime = problem.magicNumber / (lattice.relaxationTime - 0.5);
  if (problem.collision == CollisionModel::trt) rates.odd = static_cast<T>(1 / (0.5 + oddTime));
  // Walls slip in proportion to τ⁻ − 1/2, so under a rheology every collision takes TRT's odd rate.
  if (!problem.rheology && (problem.collision != CollisionModel::trt || !varies(collision))) return rates;
  rates.magicNumber = static_cast<T>(problem.magicNumber);
  // Some of it must stay, as nothing else damps the shear waves of an unyielded fluid.
  rates.leastOddTime = static_cast<T>(std::min(0.05, oddTime));
  rates.mostOddTime = static_cast<T>(10 * oddTime);
  rates.leastEvenRate = problem.rheology ? 1 : 0;
  return rates;
}

}  // namespace coppice::lbm::detail
