#include "coppice/flow/estimates/time_scales.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "coppice/flow/estimates/drive.hpp"
#include "coppice/flow/estimates/inlets.hpp"

namespace coppice::flow {
namespace {

double diffusionTime(double width, double diffusivity) { return std::pow(width / std::numbers::pi, 2) / diffusivity; }

}  // namespace

double viscousTime(const FlowCase& flowCase) {
  const detail::Domain& domain = flowCase.domain;
  double width = std::min(domain.longestSide(), flowCase.pores.size);
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    // One wall alone bounds half of a channel that is twice as wide.
    const int walls = wallsAcross(flowCase.problem, axis);
    if (walls > 0) width = std::min(width, 2 * domain.size()[axis] / walls);
  }
  return diffusionTime(width, flowCase.problem.viscosity);
}

double conductionTime(const FlowCase& flowCase) {
  return diffusionTime(flowCase.domain.longestSide(), flowCase.problem.heat.value().diffusivity);
}

double flushingTime(const FlowCase& flowCase, double duration) {
  return flowCase.pores.porosity * product(flowCase.domain.size()) / largestFlow(flowCase, duration);
}

double soundCrossingSteps(const detail::Domain& domain) {
  return std::numbers::sqrt3 * domain.longestSide() / domain.grid.spacing;
}

}  // namespace coppice::flow
