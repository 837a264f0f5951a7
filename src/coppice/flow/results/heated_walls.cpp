#include "coppice/flow/results/heated_walls.hpp"

#include <cmath>
#include "coppice/flow/results/surface_output.hpp"

namespace coppice::flow {

std::vector<HeatedWall> heatedWalls(const FlowCase& flowCase, const lbm::HeatFlows& flows) {
  const lbm::FlowProblem& problem = flowCase.problem;
  const auto nusselt = [&](double flow, double area, double ownLength) {
    return std::abs(flow) / area * flowCase.heat.length.value_or(ownLength) /
           (problem.heat.value().diffusivity * flowCase.heat.difference);
  };
  std::vector<HeatedWall> walls;
  const Point size = flowCase.domain.size();
  for (int index = 0; index < 6; ++index) {
    const lbm::Face& face = problem.faces.at(index);
    const bool closed = face.type == lbm::FaceType::wall || face.type == lbm::FaceType::slip;
    if (!closed || (!face.heat.temperature && !face.heat.flux)) continue;
    HeatedWall& wall = walls.emplace_back(HeatedWall{detail::faceKeys.at(index), flows.faces.at(index)});
    if (face.heat.temperature) wall.nusselt = nusselt(wall.flow, product(size) / size[index / 2], size[index / 2]);
  }
  for (std::size_t index = 0; index < problem.bodies.size(); ++index) {
    const lbm::Body& body = problem.bodies[index];
    if (!body.heat.temperature && !body.heat.flux && !body.conductor) continue;
    const BodyReference& reference = flowCase.bodies[index];
    HeatedWall& wall = walls.emplace_back(HeatedWall{reference.name, flows.bodies.at(index)});
    if (body.heat.temperature) wall.nusselt = nusselt(wall.flow, wettedArea(flowCase, index), reference.length);
  }
  return walls;
}

}  // namespace coppice::flow
