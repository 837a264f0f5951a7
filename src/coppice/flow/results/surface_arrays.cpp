#include "coppice/flow/results/surface_arrays.hpp"

#include <algorithm>
#include <cmath>

#include "coppice/core/magnitude.hpp"

namespace coppice::flow {

std::vector<SurfaceArray> surfaceArraysOf(const FlowCase& flowCase, std::span<const WetVertex> vertices) {
  const lbm::FlowProblem& problem = flowCase.problem;
  std::vector<SurfaceArray> arrays;
  const auto addScalar = [&](const char* name, const auto& valueOf) {
    std::ranges::transform(vertices, std::back_inserter(arrays.emplace_back(SurfaceArray{.name = name}).values),
                           valueOf);
  };
  const auto addMean = [&](const char* name, int first, int components) {
    std::vector<double>& values = arrays.emplace_back(SurfaceArray{name, components}).values;
    for (const WetVertex& vertex : vertices) {
      for (int k = 0; k < components; ++k) values.push_back(vertex.load.mean(first + k));
    }
  };
  const auto meanShear = [](const WetVertex& vertex) {
    return magnitude(vertex.load.meanVector(SurfaceLoad::meanShearStress));
  };

  addMean("pressure", SurfaceLoad::pressure, 1);
  addMean("wall_shear_stress", SurfaceLoad::shearStress, 3);
  addScalar("body", [](const WetVertex& vertex) { return vertex.body; });
  addMean("average_pressure", SurfaceLoad::meanPressure, 1);
  addMean("average_wall_shear_stress", SurfaceLoad::meanShearStress, 3);
  addMean("average_shear_magnitude", SurfaceLoad::meanShearMagnitude, 1);
  addScalar("oscillatory_shear_index", [&](const WetVertex& vertex) {
    const double size = vertex.load.mean(SurfaceLoad::meanShearMagnitude);
    return size > 0 ? std::max(1 - meanShear(vertex) / size, 0.0) / 2 : 0;
  });
  addScalar("y_plus", [&](const WetVertex& vertex) {
    return std::sqrt(vertex.load.mean(SurfaceLoad::meanShearMagnitude) / problem.density) * vertex.spacing / 2 /
           problem.viscosity;
  });
  if (std::ranges::none_of(flowCase.bodies, [](const BodyReference& body) { return body.velocity > 0; })) return arrays;
  const auto coefficient = [&](const WetVertex& vertex, double stress) {
    const double velocity = flowCase.bodies.at(vertex.body).velocity;
    return velocity > 0 ? 2 * stress / (problem.density * velocity * velocity) : 0;
  };
  addScalar("pressure_coefficient",
            [&](const WetVertex& vertex) { return coefficient(vertex, vertex.load.mean(SurfaceLoad::meanPressure)); });
  addScalar("skin_friction", [&](const WetVertex& vertex) { return coefficient(vertex, meanShear(vertex)); });
  return arrays;
}

}  // namespace coppice::flow
