#include "coppice/flow/estimates/apparent_viscosity.hpp"

#include <algorithm>
#include <cmath>
#include "coppice/flow/estimates/boundaries.hpp"
#include "coppice/flow/estimates/drive.hpp"
#include "coppice/flow/estimates/narrows.hpp"
#include "coppice/flow/estimates/zone_drive.hpp"

namespace coppice::flow {
namespace {

/// The shear rate over the peak speed: on the wall of a channel, 4 over its width, and in a porous zone 1 / √K.
double shearPerSpeed(const FlowSetup& setup) {
  const detail::Domain& domain = setup.domain;
  double width = std::min(ductWidth(setup).value_or(domain.longestSide()), setup.pores.size);
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    if (const int walls = wallsAcross(setup.problem, axis); walls > 0)
      width = std::min(width, 2 * domain.size()[axis] / walls);
  }
  return std::max(4 / width, 1 / std::sqrt(leastPermeability(setup)));
}

}  // namespace

double typicalShearRate(const FlowSetup& setup, double duration) {
  const lbm::Rheology& rheology = setup.problem.rheology.value();
  const double perSpeed = shearPerSpeed(setup);
  const double initial = sampleAtStart(speed(setup.problem.initialVelocity), setup.domain).most;
  const double prescribed = std::max(initial, largestBoundarySpeed(setup, duration));
  // The rate at which a Newtonian fluid of the apparent viscosity would be sheared just so fast.
  FlowSetup newtonian = setup;
  constexpr double slowest = 1e-12;
  double low = slowest;
  double high = 1e12;
  while (high > 1.0001 * low) {
    const double rate = std::sqrt(low * high);
    newtonian.problem.viscosity = rheology.viscosityAt(rate);
    (perSpeed * std::max(prescribed, estimateDrive(newtonian, duration).speed) > rate ? low : high) = rate;
  }
  return low > slowest ? low : 0;
}

double typicalViscosity(const lbm::Rheology& rheology, double shearRate) {
  if (shearRate > 0) return rheology.viscosityAt(shearRate);
  return rheology.viscosityAt(rheology.yieldStress > 0 ? rheology.shearRateAt(2 * rheology.yieldStress) : 1);
}

}  // namespace coppice::flow
