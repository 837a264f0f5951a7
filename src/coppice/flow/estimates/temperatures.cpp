#include "coppice/flow/estimates/temperatures.hpp"

#include <algorithm>
#include <cmath>
#include "coppice/flow/estimates/boundaries.hpp"

namespace coppice::flow {

std::optional<Range> fixedTemperatures(const FlowSetup& setup, double duration) {
  std::optional<Range> all;
  for (const Boundary& boundary : boundariesOf(setup)) {
    if (!boundary.heat.temperature) continue;
    const Range range = boundary.sample(*boundary.heat.temperature, 0, duration);
    all = all ? all->joined(range) : range;
  }
  return all;
}

double estimateTemperatureSpread(const FlowSetup& setup, double duration) {
  const lbm::Heat& heat = setup.problem.heat.value();
  Range range = sampleAtStart(heat.initial, setup.domain).joined({heat.reference, heat.reference});
  range = range.joined(fixedTemperatures(setup, duration).value_or(range));
  double flux = 0;
  for (const Boundary& boundary : boundariesOf(setup)) {
    if (boundary.heat.flux) flux = std::max(flux, boundary.sample(*boundary.heat.flux, 0, duration).magnitude());
  }
  if (flux == 0) return range.width();
  // Conduction across the domain, unless convection at Deardorff's velocity carries the heat with less.
  const double height = setup.domain.longestSide();
  const double convection = std::cbrt(std::abs(heat.expansion) * magnitude(heat.gravity) * flux * height);
  return range.width() + flux / std::max(heat.diffusivity / height, convection / 10);
}

}  // namespace coppice::flow
