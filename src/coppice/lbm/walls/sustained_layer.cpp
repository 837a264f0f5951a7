#include "coppice/lbm/walls/sustained_layer.hpp"

#include <cmath>

#include "coppice/core/magnitude.hpp"
#include "coppice/geometry/primitives.hpp"
#include "coppice/lbm/cells/level.hpp"
#include "coppice/lbm/physics/mixing_length.hpp"

namespace coppice::lbm::detail {

FlowProblem withSustainedLayers(FlowProblem problem) {
  const double spacing = problem.grid.spacing;
  const MixingLength mixing = MixingLength::onFaces();
  for (int index = 0; index < 6; ++index) {
    const Face& face = problem.faces.at(index);
    if (!problem.modelsFace(index) || face.sustainedVelocity == Point{}) continue;
    const double friction = roughFrictionAt(std::ldexp(spacing / 2, levelOf(problem)), face.roughness);
    const Point stress = face.sustainedVelocity * (friction * friction * magnitude(face.sustainedVelocity));
    const int axis = index / 2;
    const BoundingBox domain = problem.grid.bounds();
    const double wall = (index % 2 == 0 ? domain.min : domain.max)[axis];
    BoundingBox layer = domain;
    layer.min[axis] = wall - mixing.depth * spacing;
    layer.max[axis] = wall + mixing.depth * spacing;
    // In the logarithmic layer, the mixing length carries the square of its share of κ y.
    const auto acceleration = [=](const Point& at, double /*time*/) {
      const double cell = std::floor(std::abs(at[axis] - wall) / spacing);
      return stress * ((std::pow(mixing.shareAt(cell), 2) - std::pow(mixing.shareAt(cell + 1), 2)) / spacing);
    };
    problem.zones.push_back({.shape = std::make_shared<Box>(layer), .acceleration = {acceleration, {.time = false}}});
  }
  return problem;
}

}  // namespace coppice::lbm::detail
