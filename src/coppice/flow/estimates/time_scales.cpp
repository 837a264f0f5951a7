#include "coppice/flow/estimates/time_scales.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "coppice/flow/estimates/drive.hpp"
#include "coppice/flow/estimates/inlets.hpp"

namespace coppice::flow {
namespace {

double diffusionTime(double width, double diffusivity) { return std::pow(width / std::numbers::pi, 2) / diffusivity; }

}  // namespace

double viscousTime(const FlowSetup& setup) {
  const detail::Domain& domain = setup.domain;
  double width = std::min(domain.longestSide(), setup.pores.size);
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    // One wall alone bounds half of a channel that is twice as wide.
    const int walls = wallsAcross(setup.problem, axis);
    if (walls > 0) width = std::min(width, 2 * domain.size()[axis] / walls);
  }
  const double time = diffusionTime(width, setup.problem.viscosity);
  return time / (1 + time * setup.brakingRate);
}

double conductionTime(const FlowSetup& setup) {
  double least = std::numeric_limits<double>::infinity();
  for (const lbm::Scalar& scalar : setup.problem.allScalars()) least = std::min(least, scalar.diffusivity);
  return diffusionTime(setup.domain.longestSide(), least);
}

double flushingTime(const FlowSetup& setup, double duration) {
  return setup.pores.porosity * product(setup.domain.size()) / largestFlow(setup, duration);
}

double soundCrossingSteps(const detail::Domain& domain) {
  return std::numbers::sqrt3 * domain.longestSide() / domain.grid.spacing;
}

}  // namespace coppice::flow
